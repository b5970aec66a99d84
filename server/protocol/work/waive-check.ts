import { z } from "zod";
import { defineCommand } from "@/server/protocol/command";
import { Id, Note } from "@/server/protocol/fields";
import { refuse } from "@/server/protocol/request-error";
import { endedMessage, requirePerson } from "@/server/protocol/run/guards";
import { hasEnded } from "@/server/protocol/run/state";
import { CheckCommand } from "./evidence";
import { workOf } from "./state";
import { checksToPass } from "./terms";

/** For this run alone, from its next attempt on. */
export const waiveCheck = defineCommand({
  input: z.strictObject({ id: Id, command: CheckCommand, reason: Note }),
  rule(context, { command, reason }) {
    requirePerson(context);
    if (hasEnded(context.run)) refuse(endedMessage(context.run));
    if (!checksToPass(workOf(context.run)).includes(command))
      refuse("This run has no such check, or it is waived already. Use a command from its `checks`.");
    context.emit({ type: "check_waived", command, reason });
  },
});
