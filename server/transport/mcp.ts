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
import { type Audience, audienceOf, instructionsFor, TOOLS, toolsFor } from "@/server/features/tools/tools";
import { RequestError } from "@/server/protocol/request-error";
import { readJson } from "./http/read-json";

type McpCall = { ctx: RequestContext; audience: Audience; signal: AbortSignal };

/** No output schemas: they would be four fifths of the list, and an answer's `next` explains it. */
function listed({ name, description, inputSchema, readOnly }: Tool): ListedTool {
  const effect = readOnly ? { readOnlyHint: true } : { destructiveHint: name === "stop_trace" };
  return { name, description, inputSchema, annotations: { ...effect, openWorldHint: false } };
}

const asText = (value: unknown) => [{ type: "text" as const, text: JSON.stringify(value) }];

async function callTool({ ctx, signal }: McpCall, name: string, args: unknown): Promise<CallToolResult> {
  const tool: Tool | undefined = TOOLS.find((each) => each.name === name);
  if (!tool)
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, "There is no such tool. See tools/list.");
  try {
    const answer = await tool.call(ctx, args, signal);
    return { content: asText(answer), structuredContent: answer };
  } catch (error) {
    return { content: asText(requestErrorOf(error)), isError: true };
  }
}

/** It uses the SDK's lower-level Server, since its McpServer would refuse a bad report before it could use up a correction. */
function serverFor(call: McpCall): Server {
  const server = new Server(
    { name: "countersign", title: "Countersign", version: VERSION },
    { capabilities: { tools: {} }, instructions: instructionsFor(call.audience) },
  );
  server.setRequestHandler("tools/list", () => ({ tools: toolsFor(call.audience).map(listed) }));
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

  const call: McpCall = { ctx, audience: audienceOf(caller), signal };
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
