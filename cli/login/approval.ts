import { setTimeout as sleep } from "node:timers/promises";
import { showInBrowser } from "@/cli/browser";
import { note, oneLine, print } from "@/cli/output/terminal";
import { CountersignError, hasCode } from "@/client/error";
import { mayHeal } from "@/client/transport";
import type { Connection } from "@/local/connection";
import type { StartedLogin, StartLoginInput } from "@/server/features/team/wire";
import { messageOf } from "@/server/protocol/text";
import { loginOutcome, startLogin } from "./calls";

const POLL_MS = 1000;

async function askForCode(server: Connection, input: StartLoginInput): Promise<StartedLogin> {
  const started = await startLogin(server, input).catch((error) => {
    if (hasCode(error, "unreachable") && !server.local)
      throw new Error(`${error.message} Check the address, and your network or VPN.`);
    throw error;
  });
  if (typeof started.code === "string" && started.expires_in_seconds > 0) return started;
  throw new Error(`${server.url} did not answer as Countersign does. Check the address.`);
}

/** A server that restarts meanwhile still knows the code. */
async function waitForAnswer(server: Connection, keyHash: string, seconds: number) {
  const giveUpAt = Date.now() + seconds * 1000;
  for (let isAway = false; ; await sleep(POLL_MS)) {
    try {
      const { outcome } = await loginOutcome(server, keyHash);
      if (outcome !== "waiting") return outcome;
      isAway = false;
    } catch (error) {
      if (!(error instanceof CountersignError && mayHeal(error)) || Date.now() > giveUpAt) throw error;
      if (!isAway) note(`${messageOf(error)} Still trying…`);
      isAway = true;
    }
  }
}

function cancel(): never {
  note("\nCancelled. Nothing was saved, and the code is of no use now.");
  process.exit(2);
}

/** Returns once a person has approved the key with this hash. */
export async function getApproval(server: Connection, input: StartLoginInput, open: boolean): Promise<void> {
  const { code, expires_in_seconds: seconds } = await askForCode(server, input);
  // No link holds the code: someone else could send such a link, for a device of their own.
  const page = `${server.url}/device`;
  process.once("SIGINT", cancel);
  print(`Open ${page} and type this code:\n\n    ${oneLine(code)}\n`);
  note(`Waiting for your approval. The code works for ${Math.round(seconds / 60)} minutes.`);
  if (open) await showInBrowser(page);
  const outcome = await waitForAnswer(server, input.key_hash, seconds);
  process.off("SIGINT", cancel);
  if (outcome === "approved") return;
  throw new Error(
    outcome === "refused"
      ? "The login was refused in the browser. Nothing was saved."
      : "The code has expired. Run this again for a new one.",
  );
}
