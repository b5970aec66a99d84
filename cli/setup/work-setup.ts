import { isCancel, select } from "@clack/prompts";
import { print } from "@/cli/output/terminal";
import { commandList } from "@/cli/output/work-text";
import type { Checkout } from "@/client/evidence/checkout";
import { allowServer, isOnThisMachine, isTurnedOff, readAllowances } from "@/client/signing/allowances";
import type { Connection } from "@/local/connection";
import { allowChecks, chooseChecks, proposedChecks } from "./allow-checks";
import { gateOf, type Proposal, type SetupFlags } from "./proposal";

// The part of `setup` that is about signing work.

const GATE_CHOICES = [
  { value: "work", label: "Plans, and the work that follows them", hint: "sends your words and the diff" },
  { value: "all", label: "Also every turn that changes files", hint: "a model call for each such turn" },
  { value: "plans", label: "Plans only", hint: "sends no code" },
] as const;

/** Undefined where the person backs out. */
export async function askAboutWork(
  flags: SetupFlags,
  checkout: Checkout | undefined,
): Promise<SetupFlags | undefined> {
  const initialValue = gateOf(undefined, flags) === "all" ? "all" : "work";
  const gate =
    flags.gate ??
    (await select({ message: "What needs a second signature?", options: [...GATE_CHOICES], initialValue }));
  if (isCancel(gate)) return;
  const proposed = checkout && gate !== "plans" && !flags.check ? proposedChecks(checkout) : [];
  const check = proposed.length > 0 ? await chooseChecks(proposed) : (flags.check ?? []);
  return check && { ...flags, gate, check };
}

/** False where a check could not start. */
export async function setUpRepository(
  { checks, signsWork }: Proposal,
  checkout: Checkout | undefined,
  connection: Connection,
) {
  if (checkout && signsWork && !isOnThisMachine(connection) && !isTurnedOff(checkout, connection.url))
    allowServer(checkout, connection.url, true);
  const allStart = !checkout || checks.length === 0 || (await allowChecks(checkout, checks));
  if (signsWork && !(checkout && readAllowances(checkout).checks.length > 0)) {
    const found = checkout ? proposedChecks(checkout) : [];
    const here = found.length > 0 ? ` Found here: ${commandList(found)}.` : "";
    print(
      `No test runs until you allow it. In each repository, run \`countersign checks\`.${here}`,
      "yellow",
    );
  }
  return allStart;
}
