import { task } from "@/demo/content/story";
import { answerFindings } from "@/demo/models/planner";
import type { RunSummary } from "@/server/features/runs/wire";
import { planText } from "@/server/protocol/text";
import { type Callers, ignoreRefusal } from "./api";
import { Builders } from "./builders";

const PLACEHOLDER = "The demo has no script for this work, so this report is a placeholder.";
/** Time to read a refusal before it is answered. */
const PATIENCE_MS = 3000;

async function revise({ agent }: Callers, id: string): Promise<void> {
  const { revision, findings, title } = await agent.runs.get({ id });
  const last = revision > 0 ? planText((await agent.runs.revision({ id, revision })).plan) : `# ${title}`;
  const open = findings.filter(({ status }) => status === "open");
  await agent.runs.submitPlan({ id, plan: answerFindings(last, open) });
}

async function actOn(callers: Callers, { id, title, phase, builtin }: RunSummary, storyId: string) {
  if (phase === "plan" && !builtin) await revise(callers, id);
  if (phase === "build" && builtin !== "all" && id !== storyId)
    await new Builders(callers, id, task(title, PLACEHOLDER, [title, PLACEHOLDER])).step();
}

/** Plays the agent of any run that has none: a plan that the visitor pasted, or a past one that they reopened. */
export async function standIn(callers: Callers, storyId: string): Promise<void> {
  const { items } = await callers.agent.runs.list({ status: "active", waiting_on: "agent" });
  for (const run of items) {
    if (Date.now() - Date.parse(run.updated_at) >= PATIENCE_MS)
      await actOn(callers, run, storyId).catch(ignoreRefusal);
  }
}
