import type { JSONSchema7, LanguageModelV3Content } from "@ai-sdk/provider";
import { isJsonObject, tryParseJson } from "@/server/protocol/text";
import { type LoadModel, replyOf } from "./api";
import { outageOf } from "./api-errors";
import { ModelFailure, type Reply } from "./backend";
import type { Conversation, Said, ToolReply } from "./types";
import type { Vendor } from "./vendors";

/** One try at one step. The reply's text is a `ToolReply`, as JSON. */
export type ToolBackend = (conversation: Conversation, signal: AbortSignal) => Promise<Reply>;

/** A part as it must be sent back: vendors sign their reasoning, and want the signature again. */
function toSaid(part: LanguageModelV3Content): Said {
  const { providerMetadata: providerOptions } = part;
  if (part.type === "reasoning" || (part.type === "text" && part.text.trim()))
    return [{ type: part.type, text: part.text, providerOptions }];
  if (part.type !== "tool-call") return [];
  const parsed = tryParseJson(part.input.trim() || "{}");
  // Vendors take only an object back. The tool refuses this one by its key.
  const input = isJsonObject(parsed) ? parsed : { arguments_that_were_not_a_json_object: true };
  return [
    { type: "tool-call", toolCallId: part.toolCallId, toolName: part.toolName, input, providerOptions },
  ];
}

/** One step at a time, and not the SDK's own loop: each reply is stored before its calls are made. */
export function toolBackend(vendor: Vendor, modelId: string, load: LoadModel): ToolBackend {
  const withToolReply = (reply: Reply, toolReply: ToolReply) => ({
    ...reply,
    text: JSON.stringify(toolReply),
  });
  return async ({ messages, tools }, abortSignal) => {
    try {
      const result = await (await load()).doGenerate({
        prompt: messages,
        tools: tools.map(({ name, description, inputSchema }) => ({
          ...{ type: "function", name, description, inputSchema: inputSchema as JSONSchema7 },
          // OpenAI's strict mode has no optional fields and no free-form objects.
          ...(vendor.family === "openai" && { strict: false }),
        })),
        providerOptions: vendor.options,
        abortSignal,
      });
      return withToolReply(replyOf(result, modelId, true), {
        said: result.content.flatMap(toSaid),
        fault: null,
      });
    } catch (error) {
      // One builder's refused or cut-off reply is its own fault to correct, and no outage for the whole run.
      const spent = error instanceof ModelFailure && error.kind === "passing" && error.detail.spent;
      if (spent) return withToolReply(spent, { said: [], fault: error.message });
      throw outageOf(error);
    }
  };
}
