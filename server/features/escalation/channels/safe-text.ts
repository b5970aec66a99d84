import type { App } from "@/server/engine/app";
import { maskCredentials } from "@/server/protocol/review/mask";
import { ownTitle, titleOfPlan } from "@/server/protocol/run/title";
import type { State } from "@/server/protocol/state";
import { headline, type Plan } from "@/server/protocol/text";

/** One short line, with no credential, control character or change of direction. */
export function oneLine(text: string, length: number): string {
  return headline(maskCredentials(text).replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, " "), length);
}

/** A run may be named by a plan's first words, or by a prompt, which can hold code. Both stay behind sign-in. */
export async function safeTitle(app: App, { run, plan: { revisions } }: State): Promise<string> {
  if (run.scope === "tasks" && run.checkout && !run.pull_request) return "Work without a plan";
  const plan = revisions[0] && (await app.bodies.read<Plan>(run.id, revisions[0].body));
  const isOpening = typeof plan === "string" && !ownTitle(plan) && titleOfPlan(plan) === run.title;
  return isOpening ? "A plan without a title" : oneLine(run.title, 120);
}
