import type { IncomingMessage, ServerResponse } from "node:http";
import {
  type CallToolResult,
  createMcpHandler,
  type Tool as ListedTool,
  ProtocolError,
  ProtocolErrorCode,
  Server,
} from "@modelcontextprotocol/server";
import { VERSION } from "@/local/package-root";
import { requestErrorOf } from "@/server/engine/calls/errors";
import type { RequestContext } from "@/server/engine/calls/procedure";
import type { Tool } from "@/server/features/tools/define-tool";
import { INSTRUCTIONS, TOOLS, toolsFor } from "@/server/features/tools/tools";
import { RequestError } from "@/server/protocol/request-error";
import { readJson } from "./http/read-json";

type McpCall = { ctx: RequestContext; kind: "key" | "token"; signal: AbortSignal };

function listed({ name, description, inputSchema, outputSchema, readOnly }: Tool): ListedTool {
  const annotations = {
    readOnlyHint: readOnly,
    destructiveHint: name === "stop_trace",
    openWorldHint: false,
  };
  return { name, description, inputSchema, outputSchema, annotations };
}

const LISTS = { key: toolsFor("key").map(listed), token: toolsFor("token").map(listed) };

const asText = (value: unknown) => [{ type: "text" as const, text: JSON.stringify(value) }];

async function callTool({ ctx, signal }: McpCall, name: string, args: unknown): Promise<CallToolResult> {
  const tool: Tool | undefined = TOOLS.find((each) => each.name === name);
  if (!tool)
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, "There is no such tool. See tools/list.");
  try {
    const answer = await tool.call(ctx, args, signal);
    return { content: asText(answer), structuredContent: answer };
  } catch (error) {
    // No structuredContent: clients would hold it to the tool's output schema.
    return { content: asText(requestErrorOf(error)), isError: true };
  }
}

/** It uses the SDK's lower-level Server, since its McpServer would refuse a bad report before it could use up a correction. */
function serverFor(call: McpCall): Server {
  const server = new Server(
    { name: "countersign", title: "Countersign", version: VERSION },
    { capabilities: { tools: {} }, instructions: INSTRUCTIONS },
  );
  server.setRequestHandler("tools/list", () => ({ tools: LISTS[call.kind] }));
  server.setRequestHandler("tools/call", ({ params }) => callTool(call, params.name, params.arguments));
  return server;
}

// The tools never change, so no stream stays open, and any replica can take any request.
const mcp = createMcpHandler(({ authInfo }) => serverFor(authInfo?.extra as McpCall), {
  maxSubscriptions: 0,
  keepAliveMs: 0,
});

export async function serveMcp(
  ctx: RequestContext,
  request: IncomingMessage,
  response: ServerResponse,
  signal: AbortSignal,
): Promise<void> {
  const { caller } = ctx;
  if (caller?.kind !== "key" && caller?.kind !== "token") {
    throw new RequestError(
      "unauthorized",
      "Send an agent's key or a trace's token as `Authorization: Bearer KEY`.",
    );
  }
  if (request.method !== "POST") return void response.writeHead(405, { allow: "POST" }).end();

  const parsedBody = await readJson(request);
  // The SDK would take one from an older client, and never answer a batch that cancels one of its own calls.
  if (Array.isArray(parsedBody))
    throw new RequestError("bad_input", "Send one message a request, not a batch.");

  const call: McpCall = { ctx, kind: caller.kind, signal };
  const headers = Object.entries(request.headers).map(([name, value]): [string, string] => [
    name,
    `${value}`,
  ]);
  const answer = await mcp.fetch(new Request(`${ctx.app.url}/api/mcp`, { method: "POST", headers }), {
    parsedBody,
    authInfo: { token: "", clientId: caller.id, scopes: [], extra: call },
  });
  const body = await answer.text();
  response.writeHead(answer.status, { ...Object.fromEntries(answer.headers), "cache-control": "no-store" });
  response.end(body);
}
