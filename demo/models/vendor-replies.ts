/** What a scripted model says, before it is put in a vendor's format. The tests' models use this file too. */
export type ModelReply = {
  model: string;
  /** Left out of the answer if there are tool calls. */
  text: string;
  toolCalls: { id: string; name: string; input: unknown }[];
  ending: "stop" | "cut_off" | "refusal";
  usage: { input_tokens: number; output_tokens: number };
};

export const tokensIn = (text: string) => Math.ceil(text.length / 4);

/** A string is taken as it is, so that a script can send broken JSON. */
export const jsonText = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));

const MESSAGE = { id: "msg_1", type: "message", role: "assistant" };

/** Anthropic's Messages API. */
export function anthropicBody({ model, text, toolCalls, ending, usage }: ModelReply) {
  const uses = toolCalls.map((call) => ({ type: "tool_use", ...call }));
  if (uses.length > 0) return { ...MESSAGE, model, usage, content: uses, stop_reason: "tool_use" };
  const stop_reason = { stop: "end_turn", cut_off: "max_tokens", refusal: "refusal" }[ending];
  return { ...MESSAGE, model, usage, content: [{ type: "text", text }], stop_reason };
}

/** OpenAI's Responses API. */
export function responsesBody({ model, text, toolCalls, ending, usage }: ModelReply) {
  const part =
    ending === "refusal"
      ? { type: "refusal", refusal: text }
      : { type: "output_text", text, annotations: [] };
  const calls = toolCalls.map(({ id, name, input }) => ({
    type: "function_call",
    id: `fc_${id}`,
    call_id: id,
    name,
    arguments: jsonText(input),
  }));
  return {
    id: "resp_1",
    created_at: 1,
    model,
    status: ending === "cut_off" ? "incomplete" : "completed",
    incomplete_details: ending === "cut_off" ? { reason: "max_output_tokens" } : null,
    output: calls.length > 0 ? calls : [{ ...MESSAGE, content: [part] }],
    usage,
  };
}
