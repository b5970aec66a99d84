import { anthropicBody, jsonText, type ModelReply, responsesBody } from "@/demo/models/vendor-replies";

/** OpenAI's Chat Completions API, which compatible servers speak too. */
function chatBody({ model, text, toolCalls, ending, usage }: ModelReply) {
  const tool_calls = toolCalls.map(({ id, name, input }) => ({
    id,
    type: "function",
    function: { name, arguments: jsonText(input) },
  }));
  const said = ending === "refusal" ? { content: null, refusal: text } : { content: text, refusal: null };
  const [message, finish_reason] =
    tool_calls.length > 0
      ? [{ content: null, tool_calls }, "tool_calls"]
      : [said, ending === "cut_off" ? "length" : "stop"];
  const { input_tokens: input, output_tokens: output } = usage;
  return {
    id: "chatcmpl-1",
    created: 1,
    model,
    choices: [{ index: 0, message: { role: "assistant", ...message }, finish_reason }],
    usage: { prompt_tokens: input, completion_tokens: output, total_tokens: input + output },
  };
}

function geminiBody({ model, text, toolCalls, ending, usage }: ModelReply) {
  const calls = toolCalls.map(({ id, name, input }) => ({
    functionCall: { name, args: input },
    thoughtSignature: id,
  }));
  const finishReason = { stop: "STOP", cut_off: "MAX_TOKENS", refusal: "SAFETY" }[ending];
  return {
    candidates: [{ content: { role: "model", parts: calls.length > 0 ? calls : [{ text }] }, finishReason }],
    usageMetadata: { promptTokenCount: usage.input_tokens, candidatesTokenCount: usage.output_tokens },
    modelVersion: model,
  };
}

/** Claude puts a signed thinking block before its tool calls, which the next request must send back. */
function anthropicBodyWithThinking(reply: ModelReply) {
  const body = anthropicBody(reply);
  const signature = reply.toolCalls.at(-1)?.id.replace("call", "signed");
  if (!signature) return body;
  return { ...body, content: [{ type: "thinking", thinking: "Scripted.", signature }, ...body.content] };
}

/** Where each vendor's API is called, and how it writes a reply. */
export const PROTOCOLS = {
  chat: { path: /^\/v1\/chat\/completions$/, body: chatBody },
  responses: { path: /^\/v1\/responses$/, body: responsesBody },
  anthropic: { path: /^\/v1\/messages(\?beta=true)?$/, body: anthropicBodyWithThinking },
  gemini: {
    path: /^\/v1beta\/models\/.+:(generateContent|streamGenerateContent\?alt=sse)$/,
    body: geminiBody,
  },
};

export type Protocol = keyof typeof PROTOCOLS;
