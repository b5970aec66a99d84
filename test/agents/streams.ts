import { randomUUID } from "node:crypto";
import type { Json } from "../harness/caller";
import { RawReply } from "../harness/models";
import { PROTOCOLS } from "../harness/vendors";

/** One answer of a model: text, or a call of one of the agent's tools. */
export type Reply = string | { tool: string; input: object | string; namespace?: string };

function anthropicEvents(message: Json) {
  const { content, stop_reason, usage } = message;
  const block = content.at(-1);
  const [empty, delta] =
    block.type === "text"
      ? [{ text: "" }, { type: "text_delta", text: block.text }]
      : [{ input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(block.input) }];
  return [
    { type: "message_start", message: { ...message, id: newId("msg"), content: [], stop_reason: null } },
    { type: "content_block_start", index: 0, content_block: { ...block, ...empty } },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason }, usage },
    { type: "message_stop" },
  ];
}

function responsesEvents({ id, output, usage }: Json, reply: Reply) {
  const item = { ...output[0], id: newId(typeof reply === "string" ? "msg" : "fc") };
  const events: Json[] = [{ type: "response.created", response: { id } }];
  if (typeof reply === "string") {
    events.push({ type: "response.output_item.added", item: { ...item, content: [] } });
    events.push({ type: "response.output_text.delta", delta: reply });
  } else {
    item.namespace = reply.namespace;
    // A tool that takes free text is called in a form of its own.
    if (typeof reply.input === "string")
      Object.assign(item, { type: "custom_tool_call", input: reply.input });
  }
  const total_tokens = usage.input_tokens + usage.output_tokens;
  return [
    ...events,
    { type: "response.output_item.done", item },
    { type: "response.completed", response: { id, usage: { ...usage, total_tokens } } },
  ];
}

const EVENTS = { anthropic: anthropicEvents, responses: responsesEvents, gemini: (body: Json) => [body] };

const newId = (kind: string) => `${kind}_${randomUUID().replaceAll("-", "")}`;

/** Sends a reply as server-sent events, in the protocol of the call. */
export const stream = (reply: Reply) =>
  new RawReply((response, { protocol, model }) => {
    const isText = typeof reply === "string";
    const body = PROTOCOLS[protocol].body({
      model,
      text: isText ? reply : "",
      toolCalls: isText ? [] : [{ id: newId("call"), name: reply.tool, input: reply.input }],
      ending: "stop",
      usage: { input_tokens: 9, output_tokens: 9 },
    });
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of EVENTS[protocol](body, reply)) {
      if (event.type) response.write(`event: ${event.type}\n`);
      response.write(`data: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  });
