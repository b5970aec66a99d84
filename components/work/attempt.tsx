import { useState } from "react";
import { CLAIMS } from "@/components/trace/looks";
import { Button } from "@/components/ui/button";
import type { AttemptView, WorkView } from "@/server/features/work/wire";
import type { TaskReport } from "@/server/protocol/trace/objects";
import { Change } from "./change/change";
import { Checklist } from "./checklist";
import { Checks } from "./checks";
import { OtherDrafts, SentComments } from "./comments/sections";
import { type Item, workItems } from "./items";
import { PERSONS_VERDICTS, REVOKED } from "./looks";
import { Overview } from "./overview";
import { Claim, Pair, Signs, VerdictSection } from "./sections";
import { UsersWords } from "./users-words";
import { WaiveItemDialog } from "./waive-dialog";

/** That the agent calls its work done goes without saying. */
export const leadOf = ({ outcome }: TaskReport) => outcome !== "satisfied" && CLAIMS[outcome];

/** One attempt: what was asked and claimed, what was made of it, and then what was observed. */
export function WorkAttempt({ work, evidence }: { work: WorkView; evidence: AttemptView }) {
  const { attempt, observed, claimed, validations } = evidence;
  const [waiving, setWaiving] = useState<Item | null>(null);
  const items = workItems(work, validations, attempt);
  const isLatest = attempt === work.attempts.at(-1)?.attempt;
  const revoked = work.revocations.some((each) => each.attempt === attempt);
  const waiveButton = (item: Item) =>
    isLatest &&
    item.state === "unmet" &&
    work.waivable_items.includes(item.text) && (
      <Button size="sm" className="ml-auto" aria-description={item.text} onClick={() => setWaiving(item)}>
        Waive this item
      </Button>
    );
  const checks = <Checks work={work} attempt={attempt} results={observed.checks} />;
  const checksLead = observed.checks.some(({ outcome }) => outcome !== "passed");
  const passed = (command: string) =>
    observed.checks.some((check) => check.command === command && check.outcome === "passed");
  return (
    <>
      <Overview
        observed={observed}
        items={items}
        waivedChecks={work.waivers.filter(({ command }) => !passed(command)).length}
      />
      <Pair>
        <UsersWords run={work.run} />
        {claimed && <Claim id={`${work.id}:${attempt}`} report={claimed} lead={leadOf(claimed)} />}
      </Pair>
      <VerdictSection personsLooks={{ ...PERSONS_VERDICTS, ...(revoked && { failed: REVOKED }) }} />
      <SentComments />
      <OtherDrafts />
      {checksLead && checks}
      <Checklist linked items={items} written={work.checklist} actionFor={waiveButton} />
      {!checksLead && checks}
      <Signs signs={observed.signs} />
      <Change attempts={work.attempts.map((each) => each.attempt)} />
      {waiving && (
        <WaiveItemDialog work={work} attempt={attempt} item={waiving} onClose={() => setWaiving(null)} />
      )}
    </>
  );
}
