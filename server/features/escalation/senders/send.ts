import type { ChannelKind } from "@/server/features/escalation/wire/channels";
import { headline } from "@/server/protocol/text";
import { hostOf, isPrivateLiteral, PrivateAddress } from "./addresses";
import { sendMail } from "./mail";
import { sendToSlack } from "./slack";
import type { Message, Sender, SendResult, Target } from "./types";
import { sendToWebhook } from "./webhook";

const SENDERS: Record<ChannelKind, Sender> = { slack: sendToSlack, webhook: sendToWebhook, mail: sendMail };
const TIMEOUT_MS = 15_000;

/** One attempt. It throws only when `stopping` cuts it short. */
export async function send(
  target: Target,
  message: Message,
  stopping: AbortSignal,
  timeoutMs = TIMEOUT_MS,
): Promise<SendResult> {
  const timeout = AbortSignal.timeout(timeoutMs);
  try {
    if (target.guarded && isPrivateLiteral(hostOf(target.url))) throw new PrivateAddress();
    return await SENDERS[target.kind](target, message, AbortSignal.any([stopping, timeout]));
  } catch (error) {
    stopping.throwIfAborted();
    if (error instanceof PrivateAddress) return { outcome: "lasting", detail: error.message };
    if (timeout.aborted)
      return { outcome: "passing", detail: `No answer within ${timeoutMs / 1000} seconds.` };
    const { message: cause, code = "unknown error" } = error as NodeJS.ErrnoException;
    return { outcome: "passing", detail: `Could not send: ${headline(cause || code, 200)}` };
  }
}

const RETRY_SECONDS = [2, 10, 30, 120, 300, 1800, 7200, 18_000, 36_000];
const LONGEST_WAIT_SECONDS = 86_400;

/** Null where there is to be no further attempt. `chance`, from 0 to 1, spreads a burst of retries. */
export function secondsUntilNextAttempt(result: SendResult, attempts: number, chance: number): number | null {
  const planned = RETRY_SECONDS[attempts - 1];
  if (result.outcome !== "passing" || planned === undefined) return null;
  const asked = Math.min(result.retry_after_seconds ?? 0, LONGEST_WAIT_SECONDS);
  return Math.max(planned, asked) + (planned * chance) / 4;
}
