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
import { refusalOf } from "@/server/api/errors";
import { readJson } from "@/server/api/http/read-json";
import type { RequestContext } from "@/server/api/trpc";
import { Refusal } from "@/server/protocol/refusal";
import { INSTRUCTIONS, TOOLS, type Tool, toolsFor } from "./tools";

type Exchange = { ctx: RequestContext; kind: "key" | "token"; signal: AbortSignal };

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

async function callTool({ ctx, signal }: Exchange, name: string, args: unknown): Promise<CallToolResult> {
  const tool = TOOLS.find((each) => each.name === name);
  if (!tool)
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, "There is no such tool. See tools/list.");
  try {
    const answer = await tool.call(ctx, args, signal);
    return { content: asText(answer), structuredContent: answer };
  } catch (error) {
    // No structuredContent: clients would hold it to the tool's output schema.
    return { content: asText(refusalOf(error)), isError: true };
  }
}

/** The SDK's lower level, since its McpServer would refuse a bad report before it could use up a correction. */
function serverFor(exchange: Exchange): Server {
  const server = new Server(
    { name: "countersign", title: "Countersign", version: VERSION },
    { capabilities: { tools: {} }, instructions: INSTRUCTIONS },
  );
  server.setRequestHandler("tools/list", () => ({ tools: LISTS[exchange.kind] }));
  server.setRequestHandler("tools/call", ({ params }) => callTool(exchange, params.name, params.arguments));
  return server;
}

// The tools never change, so no stream stays open, and any replica can take any request.
const mcp = createMcpHandler(({ authInfo }) => serverFor(authInfo?.extra as Exchange), {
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
    throw new Refusal(
      "unauthorized",
      "Send an agent's key or a trace's token as `Authorization: Bearer KEY`.",
    );
  }
  if (request.method !== "POST") return void response.writeHead(405, { allow: "POST" }).end();

  const parsedBody = await readJson(request);
  // The SDK would take one from an older client, and never answer a batch that cancels one of its own calls.
  if (Array.isArray(parsedBody)) throw new Refusal("bad_input", "Send one message a request, not a batch.");

  const exchange: Exchange = { ctx, kind: caller.kind, signal };
  const headers = Object.entries(request.headers).map(([name, value]): [string, string] => [
    name,
    `${value}`,
  ]);
  const answer = await mcp.fetch(new Request(`${ctx.app.url}/api/mcp`, { method: "POST", headers }), {
    parsedBody,
    authInfo: { token: "", clientId: caller.id, scopes: [], extra: exchange },
  });
  const body = await answer.text();
  response.writeHead(answer.status, { ...Object.fromEntries(answer.headers), "cache-control": "no-store" });
  response.end(body);
}
