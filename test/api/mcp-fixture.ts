import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as ClientOne } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as TransportOne } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { expect } from "vitest";
import { type Json, KEY } from "@/test/harness/caller";
import { startTestServer } from "@/test/harness/in-process";
import { approve, type Call, refuse, startMockModels, validates } from "@/test/harness/models";

/** Refuses a plan with "a risky step", and fails a report that is "unproven". */
export function judge({ prompt }: Call) {
  if (prompt.startsWith("You are validating")) return validates(prompt, !prompt.includes("unproven"));
  return prompt.includes("a risky step") ? refuse("No way back") : approve(prompt);
}

export async function startJudgedServer() {
  const models = await startMockModels();
  models.script(judge);
  const server = await startTestServer(models.variables("openai:gpt-test"));
  return { models, server, stop: () => server.stop().then(models.close) };
}

/** An official client: version 1 of the SDK for 2025-11-25, version 2 for 2026-07-28. */
export async function connect(url: string, secret = KEY, revision = "2026-07-28") {
  const about = { name: "test", version: "1" };
  const endpoint = new URL("/api/mcp", url);
  const options = { requestInit: { headers: { authorization: `Bearer ${secret}` } } };
  const old = revision === "2025-11-25";
  const client: Json = old
    ? new ClientOne(about)
    : new Client(about, { versionNegotiation: { mode: { pin: revision } } });
  await client.connect(new (old ? TransportOne : StreamableHTTPClientTransport)(endpoint, options));
  const { tools } = await client.listTools();
  return {
    client,
    tools,
    async call(name: string, args: object = {}): Promise<Json> {
      const { isError, content, structuredContent } = await client.callTool({ name, arguments: args });
      expect(isError, content[0].text).toBeFalsy();
      expect(JSON.parse(content[0].text)).toEqual(structuredContent);
      return structuredContent;
    },
    async refused(name: string, args: object = {}): Promise<Json> {
      const { isError, content } = await client.callTool({ name, arguments: args });
      expect(isError, content[0].text).toBe(true);
      return JSON.parse(content[0].text);
    },
  };
}
