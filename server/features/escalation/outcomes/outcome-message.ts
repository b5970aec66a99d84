import { placeOf } from "@/server/db/list-columns";
import type { App } from "@/server/engine/app";
import type { Project } from "@/server/engine/store/access";
import { oneLine, safeTitle } from "@/server/features/escalation/channels/safe-text";
import type { Message } from "@/server/features/escalation/senders/types";
import { ownersOf } from "@/server/protocol/run/owners";
import type { Run } from "@/server/protocol/run/state";
import type { State } from "@/server/protocol/state";
import type { OutcomeJob } from "./outcome-jobs";

const CAUSES = {
  failed_check: "A check failed.",
  refused_elsewhere: "A person has refused the same plan in another run.",
};

function whatHappened({ kind, about, status }: OutcomeJob): string {
  const isPlan = about === "plan";
  return {
    approved: "Plan approved",
    sent_back: isPlan ? "Plan sent back" : "Work sent back",
    signed: "Work signed",
    revoked: isPlan ? "Approval revoked" : "Signature revoked",
    // Only a person's rejection fails a run.
    ended: `Run ${status === "failed" ? "rejected" : status}`,
  }[kind];
}

/** The run's owner, while they are in the project. */
export function ownerIn({ members }: Project, run: Run) {
  return members.find(({ id }) => id === ownersOf(run)[0]?.id);
}

/** It holds nobody's reason: a verdict's words may quote the plan, the code or a check's output. */
export async function outcomeMessage(
  app: App,
  { state, project }: { state: State; project: Project },
  outcome: OutcomeJob,
): Promise<Omit<Message, "id" | "to">> {
  const { run } = state;
  const { kind, about, cause, sequence, status } = outcome;
  const title = await safeTitle(app, state);
  const url = `${app.url}/runs/${run.id}`;
  const { repository, branch } = placeOf(run);
  const [person] = ownersOf(run);
  const owner = person ? { ...person, email: ownerIn(project, run)?.email ?? null } : null;
  const decided_by = { ...outcome.by, name: oneLine(outcome.by.name, 120) };
  const facts = Object.entries({
    Project: project.name,
    Repository: repository,
    Branch: branch,
    Owner: owner?.name,
  });
  return {
    type: `run.${kind}`,
    at: new Date(outcome.at),
    subject: `${whatHappened(outcome)}: ${title}`,
    lines: [
      cause ? CAUSES[cause] : `By ${decided_by.name}.`,
      facts.flatMap(([name, value]) => (value ? `${name}: ${oneLine(value, 200)}.` : [])).join(" "),
    ],
    // The pull request's address is an agent's text, so it is no link.
    links: [{ label: "Open the run", url }],
    data: {
      ...{ run_id: run.id, url, project_id: project.id, project: project.name, title },
      ...{ sequence, about, decided_by, cause, status },
      ...{ repository, branch, owner, pull_request: run.pull_request ?? null },
    },
  };
}
