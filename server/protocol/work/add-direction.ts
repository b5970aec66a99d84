import { z } from "zod";
import { defineCommand } from "@/server/protocol/command";
import { Id, Label, Text } from "@/server/protocol/fields";
import { LIMITS } from "@/server/protocol/limits";
import { refuse } from "@/server/protocol/request-error";
import { endedMessage } from "@/server/protocol/run/guards";
import { hasEnded } from "@/server/protocol/run/state";
import { byteSize, requireWithin } from "@/server/protocol/size";
import { workOf } from "./state";

/** Also while the run is parked: whoever decides should know what the user has said since. */
export const addDirection = defineCommand({
  input: z.strictObject({
    id: Id,
    text: Text.describe("What the user said, word for word."),
    key: Label.nullish().describe("Your own name for the message. Under the same key it is added once."),
  }),
  rule(context, { text, key }) {
    const { directions } = workOf(context.run);
    if (directions.some((direction) => direction.key === key)) return;
    if (hasEnded(context.run)) refuse(endedMessage(context.run));
    if (directions.length >= LIMITS.directions)
      refuse(`A run takes ${LIMITS.directions} directions. Start a new run for what the user asks now.`);
    const bytes = byteSize(text);
    const total = directions.reduce((sum, direction) => sum + direction.bytes, bytes);
    requireWithin(total, LIMITS.planBytes, "All that the user has said to this run", ["text"]);
    const direction = { key: key ?? "", body: context.given.keep(text), bytes };
    context.emit({ type: "direction_added", direction });
  },
});
