import { connect } from "@/cli/connect";
import { escalationIn } from "@/cli/hook/markers";
import { type ReportFlags, waitingNotes } from "@/cli/output/report";
import { reportWork } from "@/cli/output/report-work";
import { note, oneLine } from "@/cli/output/terminal";
import { runName, stillOpen, waitingForWork } from "@/cli/output/work-text";
import { hasCode } from "@/client/error";
import { type Checkout, describeCheckout } from "@/client/evidence/checkout";
import { maskSecrets } from "@/client/evidence/mask";
import type { Client, WorkView } from "@/client/index";
import { requireCheckout } from "@/client/signing/find-checkout";
import { type KnownRun, knownRuns, underWay } from "@/client/signing/known-runs";
import { workResult } from "@/client/signing/result";
import { markStarted, takeBase } from "@/client/signing/start";
import type { TrackedRun } from "@/client/signing/tracked-runs";
import { sha256 } from "@/server/protocol/digest";

export type FinishFlags = ReportFlags & {
  message?: string;
  check?: string[];
  request?: string;
  base?: string;
  author?: string;
  escalate?: string;
};

/** The run under way, else the newest that is open or was built here. */
function runHere(known: KnownRun[]): string {
  const open = underWay(known);
  if (open.length > 1)
    throw new Error(`Several runs are open in this checkout. Name one: ${open.map(runName).join(", ")}.`);
  const found = open[0] ?? known.find(({ open, tracked }) => open || tracked.started)?.tracked;
  if (found) return found.id;
  throw new Error(
    'No run is open in this checkout. To have what has changed judged, add --request "what was asked for".',
  );
}

/** Whether an ended run has signed the checkout as it is, with the base and the checks that are asked for now. */
async function isSigned(
  client: Client,
  checkout: Checkout,
  { id, ref }: TrackedRun,
  { base = ref, check = [] }: FinishFlags,
) {
  const work = await client
    .getWork(id)
    .catch((error) => (hasCode(error, "not_found") ? undefined : Promise.reject(error)));
  if (!work || base !== ref || check.some((command) => !work.checks.includes(command))) return false;
  return (await workResult(client, checkout, work)).signed;
}

/** Undefined where nothing has changed. */
async function runFor(
  client: Client,
  checkout: Checkout,
  known: KnownRun[],
  request: string,
  flags: FinishFlags,
) {
  const digest = sha256(request);
  const same = known.find(({ tracked }) => tracked.request === digest);
  if (same?.open) return same.open.id;
  const [other] = underWay(known);
  if (other) throw new Error(stillOpen(other));
  if (same && (await isSigned(client, checkout, same.tracked, flags))) return same.tracked.id;

  const taken = await takeBase(client, checkout, flags.base ?? "HEAD");
  if (taken.baseline.base === taken.baseline.seen) return undefined;
  const { id } = await client.createRun({
    scope: "tasks",
    request: maskSecrets(request),
    author: { model: flags.author },
    repository: checkout.root,
    checkout: await describeCheckout(checkout),
  });
  markStarted(checkout, { id, ...taken, request: digest });
  return id;
}

export async function finish(given: string | undefined, flags: FinishFlags): Promise<number> {
  const { request, message, base } = flags;
  if (given && request)
    throw new Error("Name a run or give --request, but not both. A run's request never changes.");
  const client = connect();
  const checkout = await requireCheckout(process.cwd(), client.connection());
  const known = given ? [] : await knownRuns(client, checkout);
  const id = given ?? (request ? await runFor(client, checkout, known, request, flags) : runHere(known));
  if (!id) {
    note(
      `No file has changed since ${base ?? "HEAD"}, so there is nothing to sign. For committed work, add --base REF.`,
    );
    return 1;
  }

  const result = await client.finishWork(id, {
    message,
    author: { model: flags.author },
    base,
    checks: flags.check,
    escalate: flags.escalate ?? escalationIn(message ?? ""),
    timeoutSeconds: flags.timeout,
    onCheck: (command) => note(`Running \`${oneLine(command)}\`…`),
    ...waitingNotes<WorkView>((work) => `${waitingForWork(work)}\n${work.run.url}`),
  });
  return reportWork(result, flags.json);
}
