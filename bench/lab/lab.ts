import assert from "node:assert";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { Pool } from "undici";
import { KEY, restCaller, signIn, UNATTENDED } from "@/test/harness/caller";
import { type DatabaseKind, freshDatabase } from "@/test/harness/databases";
import { ServerProcess, type Variables } from "@/test/harness/processes";

/** What one group of figures starts. `close` ends all of it, the newest first. */
export class Lab {
  private readonly undo: (() => unknown)[] = [];

  constructor(readonly quick: boolean) {}

  defer(undo: () => unknown): void {
    this.undo.push(undo);
  }

  async close(): Promise<void> {
    for (const undo of this.undo.splice(0).reverse()) await undo();
  }

  folder(): string {
    const folder = mkdtempSync(join(tmpdir(), "countersign-bench-"));
    this.defer(() => rmSync(folder, { recursive: true, force: true }));
    return folder;
  }

  /** Starts the built server, or Node with `words`. What it logs is shown. */
  private start(variables: Variables, words?: string[]) {
    const server = new ServerProcess(
      { NODE_ENV: "production", ...variables },
      {
        program: words && [process.execPath, ...words],
        onLine: (line, stream) => stream === "stderr" && console.error(line),
      },
    );
    this.defer(() => server.stop());
    return server.start();
  }

  async database(kind: DatabaseKind) {
    const { variables, remove } = await freshDatabase(kind);
    this.defer(remove);
    async function sql(text: string, values?: unknown[]) {
      const client = new pg.Client(variables.DATABASE_URL);
      await client.connect();
      return (await client.query(text, values).finally(() => client.end())).rows;
    }
    return { variables, sql };
  }

  async model(delayMs = 0) {
    const { url } = await this.start({ DELAY_MS: String(delayMs) }, ["--import=tsx", "bench/lab/model.ts"]);
    const variables = {
      COUNTERSIGN_REVIEWERS: "compatible:llama-scripted",
      COMPATIBLE_BASE_URL: `${url}/v1`,
    };
    return { url, variables, calls: async () => (await (await fetch(`${url}/calls`)).json()).count };
  }

  /** The built server as shipped, on a fresh database. */
  async countersign(variables: Variables = {}, kind: DatabaseKind = "server") {
    const database = await this.database(kind);
    const settings = { ...database.variables, ...UNATTENDED, ...variables };
    const { url, pid } = await this.start(settings);
    const agent = this.caller(url, { authorization: `Bearer ${KEY}` });
    const person = this.caller(url, (await signIn(url)).headers);
    // A benchmark asks the model more in minutes than a team does in a day.
    const [{ id: project }] = (await person.get("/projects")).items;
    await person.post(`/projects/${project}/settings`, { daily_token_budget: 1e12 });
    const mcp = this.caller(url, { ...agent.headers, accept: "application/json, text/event-stream" });
    async function tool(name: string, input: object) {
      const params = { name, arguments: input };
      const { result } = await mcp.post("/api/mcp", { jsonrpc: "2.0", id: 1, method: "tools/call", params });
      assert(!result.isError, result.content[0].text);
      return result.structuredContent;
    }
    return { url, pid, agent, person, tool, settings, sql: database.sql };
  }

  /** LangGraph, saving every step ("async", its default) or only where it stops ("exit"). */
  async peer(modelUrl: string, durability: "async" | "exit", store: "postgres" | "sqlite" = "postgres") {
    const database = store === "postgres" ? await this.database("server") : undefined;
    const storage = database?.variables ?? { SQLITE_FILE: join(this.folder(), "checkpoints.db") };
    const variables = { ...storage, MODEL_URL: modelUrl, DURABILITY: durability };
    const { url } = await this.start(variables, ["bench/peer/langgraph.js"]);
    const anyone = this.caller(url);
    return { agent: anyone, person: anyone, sql: database?.sql };
  }

  /** Each caller has connections of its own, so that thousands of waiting calls slow no other caller. */
  caller(url: string, headers: Record<string, string> = {}) {
    const connections = new Pool(url, { keepAliveTimeout: 60_000 });
    this.defer(() => connections.destroy());
    return restCaller(url, headers, connections);
  }
}

export type Site = Awaited<ReturnType<Lab["countersign"]>>;
