import type { RootTaskAnchor } from "@/server/protocol/fields";
import { facts } from "@/server/protocol/markdown-text";
import type { Run } from "@/server/protocol/run/state";
import { plural } from "@/server/protocol/text";
import type { TaskReport } from "@/server/protocol/trace/objects";
import { reportsOf, type Trace } from "@/server/protocol/trace/state";
import { caveatsOf } from "@/server/protocol/work/caveats";
import { contractOf, textsOf } from "@/server/protocol/work/contract";
import type { Checklist } from "@/server/protocol/work/records";
import { checklistOf, checkoutOf, isObserved, workOf } from "@/server/protocol/work/state";
import { WHAT_A_SIGNATURE_MEANS } from "@/server/protocol/work/wording";
import { attemptSection } from "./markdown-attempt";
import { each, named, type OpenBodies, who } from "./markdown-parts";

function standing(run: Run): string {
  const work = workOf(run);
  const last = work.attempts.at(-1);
  if (run.status !== "completed")
    return `not signed${work.revocations.length > 0 ? ": a signature was revoked" : ""}`;
  if (!last) return "passed on claims alone, which covers no code";
  const caveats = caveatsOf(last, work).map(({ phrase }) => `, ${phrase}`);
  return `attempt ${last.attempt} is signed on the observed evidence below${caveats.join("")}. ${WHAT_A_SIGNATURE_MEANS}`;
}

/** The checklist and every attempt, for a run that has either. */
export async function* workSections(open: OpenBodies, run: Run, root: Trace) {
  if (run.scope !== "full" && !isObserved(run)) return;
  const work = workOf(run);
  const checkout = checkoutOf(run);
  const frozen = checklistOf(run)?.body ?? null;
  const read = await open([run.anchor, frozen, work.claim]);
  const { items, dropped, fault } = frozen ? read<Checklist>(frozen) : { items: [], dropped: 0, fault: null };
  const anchor = run.anchor ? read<RootTaskAnchor>(run.anchor) : { completion_criteria: [], constraints: [] };
  const contract = contractOf(run, anchor, items);
  const quoted = (text: string) => {
    const quote = items.find((item) => item.text === text)?.quote;
    return quote ? `${text} (from “${quote}”)` : text;
  };

  yield `\n## Work\n\n${facts(
    ["Standing", standing(run)],
    ["Repository", checkout?.repository],
    ["Branch", checkout?.branch],
    ["Base commit", checkout?.commit],
    ...each("Check", work.checks.map(named)),
    ...each(
      "Waived",
      work.waivers.map(({ command, by, reason }) => `${named(command)}, by ${who(by)}: ${reason}`),
    ),
    ...each(
      "Waived item",
      work.item_waivers.map(
        ({ text, attempt, by, reason }) => `“${text}”, on attempt ${attempt}, by ${who(by)}: ${reason}`,
      ),
    ),
    ["Claimed, with no evidence yet", work.claim && read<TaskReport>(work.claim).summary],
  )}`;
  yield `\n### Checklist\n\n${facts(
    ...each("Done when", contract.completion_criteria.map(quoted)),
    ...each("Constraint", contract.constraints.map(quoted)),
    ...each("Left to a person", textsOf(items, "manual").map(quoted)),
    ["Dropped", dropped > 0 && plural(dropped, "item")],
    ["Fault", fault],
  )}`;
  for (const attempt of work.attempts) {
    const claim = reportsOf(root).find((report) => report.attempt === attempt.attempt)?.body ?? null;
    const revocations = work.revocations
      .filter((revocation) => revocation.attempt === attempt.attempt)
      .map(({ by, created_at }) => `by ${who(by)}, ${created_at}`);
    const title = `Attempt ${attempt.attempt}`;
    yield* attemptSection(open, title, { ...attempt, claim }, ...each("Signature revoked", revocations));
  }
}
