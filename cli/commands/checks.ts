import { confirm } from "@clack/prompts";
import { paragraphs } from "@/cli/output/run-text";
import { listed, oneLine, print, printJson } from "@/cli/output/terminal";
import {
  allowChecks,
  chooseChecks,
  isInteractive,
  proposedChecks,
  WHAT_ALLOWING_MEANS,
} from "@/cli/setup/allow-checks";
import {
  allowServer,
  isOnThisMachine,
  maySendCode,
  readAllowances,
  saveAllowances,
} from "@/client/signing/allowances";
import { requireRepository } from "@/client/signing/find-checkout";
import { findConnection } from "@/local/connection";
import { plural } from "@/server/protocol/text";

type Consent = { yes?: boolean };

const here = () => requireRepository(process.cwd());

async function requireConsent(message: string, { yes }: Consent): Promise<void> {
  if (yes) return;
  if (!isInteractive)
    throw new Error("Nothing was changed. This is for a person to decide, in a terminal or with --yes.");
  if ((await confirm({ message })) !== true) throw new Error("Nothing was changed.");
}

export async function listChecks({ json }: { json?: boolean }): Promise<number> {
  const checkout = await here();
  const connection = findConnection();
  const { checks, seconds } = readAllowances(checkout);
  const proposed = proposedChecks(checkout);
  const sends_code = maySendCode(checkout, connection);
  if (json) {
    printJson({ checks, seconds, proposed, sends_code });
    return 0;
  }
  const asks = isInteractive && checks.length === 0 && proposed.length > 0;
  print(
    paragraphs(
      listed(`Allowed in ${checkout.root}, for ${plural(seconds, "second")} each:`, checks.map(oneLine)) ||
        `No check is allowed in ${checkout.root}, so work there is judged without running anything.`,
      asks && WHAT_ALLOWING_MEANS,
      !asks &&
        listed('Found here, and not allowed. To allow one: countersign checks add "COMMAND"', proposed),
      !isOnThisMachine(connection) &&
        (sends_code
          ? `This repository's changes go to ${connection.url}. To stop that: countersign checks disable`
          : `No work is signed here, since its code may not go to ${connection.url}. To allow that: countersign checks enable`),
    ),
  );
  const chosen = asks ? await chooseChecks(proposed) : undefined;
  return chosen?.length && !(await allowChecks(checkout, chosen)) ? 2 : 0;
}

export async function addCheck(command: string, flags: Consent & { timeout?: number }): Promise<number> {
  const checkout = await here();
  print(`${WHAT_ALLOWING_MEANS}\n`);
  await requireConsent(`Allow \`${oneLine(command)}\` in ${checkout.root}, and try it now?`, flags);
  if (flags.timeout) saveAllowances(checkout, { seconds: flags.timeout });
  return (await allowChecks(checkout, [command])) ? 0 : 2;
}

export async function removeCheck(command: string, flags: Consent): Promise<number> {
  const checkout = await here();
  const { checks } = readAllowances(checkout);
  if (!checks.includes(command))
    throw new Error(`\`${oneLine(command)}\` is not a check here. \`countersign checks\` lists them.`);
  await requireConsent(`Stop running \`${oneLine(command)}\` in ${checkout.root}?`, flags);
  saveAllowances(checkout, { checks: checks.filter((other) => other !== command) });
  print("Removed. A run that has it already is signed only once a person waives it there.");
  return 0;
}

export async function sendCode(allowed: boolean, flags: Consent): Promise<number> {
  const checkout = await here();
  const connection = findConnection();
  if (isOnThisMachine(connection)) {
    if (!allowed)
      throw new Error(
        "The server is on this machine, and takes every repository. To send no code: countersign setup --gate plans",
      );
    print("The server is on this machine, so there is nothing to turn on.");
    return 0;
  }
  const what = `the changes in ${checkout.root}, and its checks' output, to ${connection.url} and its reviewers`;
  await requireConsent(`${allowed ? "Send" : "Stop sending"} ${what}?`, flags);
  allowServer(checkout, connection.url, allowed);
  print(`From now on, Countersign ${allowed ? "sends" : "does not send"} ${what}.`);
  return 0;
}
