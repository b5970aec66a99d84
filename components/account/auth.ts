import { forgetDrafts } from "@/components/ui/draft-store";

async function post(path: string, body: object) {
  const response = await fetch(`/api/auth/${path}`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  });
  if (response.ok) return response.json();
  if (response.status === 401) throw new Error("That email and password do not match an account.");
  const answer = await response.json().catch(() => null);
  throw new Error(answer?.message ?? answer?.error?.message ?? `The server answered ${response.status}.`);
}

/** Where to go after signing in: `next` if it is on this site, else the inbox. */
export function destination(next: string | null, origin: string): string {
  const url = URL.parse(next ?? "/", origin);
  // The whole address: a path alone could begin with "//" and name another host.
  return url?.href.startsWith(`${origin}/`) ? url.href : `${origin}/`;
}

export function nextPage(): string {
  return destination(new URLSearchParams(location.search).get("next"), location.origin);
}

type Credentials = { email: string; password: string };

export async function startSession(credentials: Credentials) {
  await post("sign-in/email", credentials);
}

export async function signIn(credentials: Credentials) {
  await startSession(credentials);
  location.replace(nextPage());
}

/** The provider sends the browser back to `next`, a page of this site. */
export async function leaveForProvider(next: string) {
  const { pathname, search, hash } = new URL(next, location.origin);
  location.assign((await post("sign-in/oidc", { next: pathname + search + hash })).url);
}

export async function signOut() {
  await post("sign-out", {});
  forgetDrafts();
  location.assign("/sign-in");
}
