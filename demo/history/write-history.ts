import { AUTHOR, OTHER_AUTHOR } from "@/demo/content/cast";
import { PAST_WORK, type PastWork } from "@/demo/content/past-work";
import { type Task, task } from "@/demo/content/story";
import type { App } from "@/server/engine/app";
import type { Project } from "@/server/engine/store/access";
import type { ReviewReply } from "@/server/protocol/review/reply";
import { PastRun } from "./past-run";
import { type Actors, PastRunScript } from "./past-run-script";

const HOUR_MS = 3_600_000;
const SPAN_MS = 84 * 24 * HOUR_MS;

function planOf({ title, steps: [first, , last] }: PastWork, second: string, notes: string[] = []): string {
  const wayBack = "Each step is a release of its own, and is undone by deploying the one before.";
  const sections = [
    `# ${title}`,
    `## Steps\n\n1. ${first}\n2. ${second}\n3. ${last}`,
    `## Way back\n\n${wayBack}`,
  ];
  return `${[...sections, ...(notes.length > 0 ? ["## Notes", ...notes] : [])].join("\n\n")}\n`;
}

const APPROVAL: ReviewReply = {
  verdict: "approve",
  summary: "It can be carried out as written.",
  findings: [],
  earlier: [],
};
const RESOLVED: ReviewReply = {
  ...APPROVAL,
  earlier: [{ id: "F1", status: "resolved", note: "Step 2 now deals with it." }],
};
const STILL_OPEN: ReviewReply = {
  verdict: "request_changes",
  summary: "The notes explain step 2, and do not change it.",
  findings: [],
  earlier: [{ id: "F1", status: "open", note: "The rebuttal does not remove the risk." }],
};

function playReview(script: PastRunScript, work: PastWork): void {
  const { ending, steps, flaw, careful, rebuttal = "", ruling = null } = work;
  const careless = steps[1];
  if (ending === "first" || ending === "revoked") {
    script.round(planOf(work, careless), APPROVAL);
    if (ending === "first") return;
    script.adam("request_changes", ruling);
    script.round(planOf(work, careful), RESOLVED);
    script.adam("approve", null);
    return;
  }
  const finding = {
    severity: "blocker" as const,
    title: flaw,
    detail: "Settle this before work starts.",
    quote: careless,
  };
  script.round(planOf(work, careless), {
    ...STILL_OPEN,
    summary: `${flaw}.`,
    findings: [finding],
    earlier: [],
  });
  const insist = (...notes: string[]) =>
    script.round(planOf(work, careless, notes), STILL_OPEN, [{ id: "F1", text: rebuttal }]);
  if (ending !== "second") insist(rebuttal);
  if (ending === "second" || ending === "third") {
    script.round(planOf(work, careful), RESOLVED);
    return;
  }
  insist(rebuttal, "If the reviewer still disagrees, a person should decide.");
  script.adam(ending === "overruled" ? "approve" : "reject", ruling);
}

function treeOf({ title, steps: [first, , last], careful, claimed }: PastWork, built: string[]): Task {
  const children = [first, careful, last].map((step, place): Task => {
    const reporting = (evidence = "") =>
      task(step, `Done. ${evidence}`, ["Evidence shows that it works.", evidence]);
    if (place !== 1 || !claimed) return reporting(built[place]);
    return { ...reporting(claimed[0]), revision: { reason: claimed[1], task: reporting(built[place]) } };
  });
  return { ...task(title, "All three steps are done.", [title, built.join(" ")]), children };
}

/** Twelve weeks of finished runs. */
export async function writeHistory(app: App, project: Project, actors: Actors): Promise<void> {
  const start = Date.now() - SPAN_MS;
  for (const [place, work] of PAST_WORK.entries()) {
    // Uneven, and the same every time.
    const at = start + Math.round((place / PAST_WORK.length) * SPAN_MS) - ((place * 7) % 13) * HOUR_MS;
    const tempo = 0.5 + ((place * 5) % 11) / 4;
    const { title, built } = work;
    const anchor = {
      objective: `${title}.`,
      completion_criteria: ["Each step is shown to work."],
      constraints: [],
    };
    const author = place % 5 < 3 ? AUTHOR : OTHER_AUTHOR;
    const past = new PastRun(app, project, at);
    const script = new PastRunScript(
      past,
      actors,
      { title, anchor, author, at, builds: Boolean(built) },
      tempo,
    );
    playReview(script, work);
    if (built) script.build(treeOf(work, built));
    await past.save();
  }
}
