async function post(path: string, body: object) {
  const response = await fetch(`/api/auth/${path}`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  });
  if (response.ok) return;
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

export async function signIn(credentials: { email: string; password: string }) {
  await post("sign-in/email", credentials);
  location.replace(destination(new URLSearchParams(location.search).get("next"), location.origin));
}

export async function signOut() {
  await post("sign-out", {});
  location.assign("/sign-in");
}
