import { STATUS_CODES } from "node:http";
import { Agent, request } from "undici";
import { dispatchers } from "@/server/proxy";
import { publicLookup } from "./addresses";
import type { SendResult, Target } from "./types";

const WORTH_RETRYING = new Set([408, 409, 425, 429]);

// A proxy would hide which address is reached, so guarded channels go direct.
const guarded = new Agent({ connect: { lookup: publicLookup } });
const unguarded = dispatchers(process.env);

/** Follows no redirect. Of the answer's body it keeps only an error's name, such as Slack's `no_service`. */
export async function post(
  target: Target,
  body: string,
  headers: Record<string, string>,
  signal: AbortSignal,
): Promise<SendResult> {
  const { username, password } = new URL(target.url);
  const login = Buffer.from(decodeURIComponent(`${username}:${password}`)).toString("base64");
  const response = await request(target.url, {
    method: "POST",
    dispatcher: target.guarded ? guarded : unguarded(target.url),
    headers: {
      "content-type": "application/json",
      "user-agent": "Countersign",
      ...(username && { authorization: `Basic ${login}` }),
      ...headers,
    },
    body,
    signal,
  });
  const status = response.statusCode;
  const answered = `Answered ${status} ${STATUS_CODES[status] ?? ""}`.trim();
  if (status < 400) response.body.dump().catch(() => undefined);
  if (status < 300) return { outcome: "delivered", detail: `${answered}.` };
  if (status < 400) return { outcome: "lasting", detail: `${answered}. Redirects are not followed.` };

  const opening = String(
    (
      await response.body
        .take(1)
        .toArray()
        .catch(() => [])
    )[0] ?? "",
  );
  const detail = /^[a-z_]{1,50}$/.test(opening) ? `${answered} (${opening}).` : `${answered}.`;
  if (status === 410) return { outcome: "gone", detail };
  if (status < 500 && !WORTH_RETRYING.has(status)) return { outcome: "lasting", detail };
  return {
    outcome: "passing",
    detail,
    retry_after_seconds: secondsIn(String(response.headers["retry-after"])),
  };
}

function secondsIn(retryAfter: string): number {
  return (/^\d+$/.test(retryAfter) ? Number(retryAfter) : (Date.parse(retryAfter) - Date.now()) / 1000) || 0;
}
