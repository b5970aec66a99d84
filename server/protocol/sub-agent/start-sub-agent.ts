import { z } from "zod";
import { defineCommand } from "@/server/protocol/command";
import { Id, Label } from "@/server/protocol/fields";
import { refuse } from "@/server/protocol/request-error";
import { AuthorInput, ExternalId } from "@/server/protocol/run/inputs";
import { withinDocumentLimit } from "@/server/protocol/size";
import { headline } from "@/server/protocol/text";
import { authorBelow, handOut, keepBrief, knownChildren } from "@/server/protocol/trace/delegate";
import type { OnTrace } from "@/server/protocol/trace/inputs";
import { TaskBrief } from "@/server/protocol/trace/objects";
import { NO_TEST_WEAKENED } from "@/server/protocol/work/contract";
import { isObserved } from "@/server/protocol/work/state";
import { resumeSubAgent } from "./resume";

const HIDDEN_BRIEF = "The coding agent does not show this sub-agent's brief to hooks.";

function briefOf(prompt: string | undefined): TaskBrief {
  return TaskBrief.parse({
    objective: prompt ?? HIDDEN_BRIEF,
    reason: "Its parent started it as a sub-agent.",
    completion_criteria: ["What the brief asks for is done."],
    expected_outputs: ["Its last message, and any change to the files."],
    constraints: ["Nothing is changed that the brief does not call for.", NO_TEST_WEAKENED],
  });
}

export const startSubAgent = defineCommand({
  input: z.strictObject({
    id: Id.describe("The parent's id."),
    external_id: ExternalId.describe("Under the same parent and id, it is found again."),
    title: Label.nullish(),
    prompt: z.string().nullish().describe("Null where the coding agent hides it."),
    author: AuthorInput.nullish(),
  }),
  rule(context, { external_id, title, prompt, author }, { trace }: OnTrace) {
    const known = knownChildren(context.state, trace).get(external_id);
    if (known !== undefined) {
      context.made = [known];
      return;
    }
    if (!isObserved(context.run))
      refuse("Only a run that is built in a checkout has sub-agents. Delegate instead.");
    const objective = prompt?.trim() || undefined;
    withinDocumentLimit(objective ?? "", "The prompt", ["prompt"]);
    const parent = resumeSubAgent(context, trace, "start a sub-agent");
    const brief = keepBrief(context, parent, briefOf(objective), ["prompt"]);
    context.made = handOut(context, parent, [
      {
        brief: title ? { ...brief, title: headline(title) } : brief,
        goal_id: null,
        external_id,
        author: authorBelow(parent, author),
        sub_agent: { brief_known: objective !== undefined },
      },
    ]);
  },
});
