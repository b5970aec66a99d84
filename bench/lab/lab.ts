import assert from "node:assert";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import pg from "pg";
import { PACKAGE_ROOT } from "@/local/package-root";
import { type DatabaseKind, freshDatabase } from "@/test/databases";
import { KEY, signIn, UNATTENDED } from "@/test/server";
import { caller } from "./http";

type Variables = Record<string, string>;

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

  /** Starts a Node program, and resolves once it says where it runs. */
  async start(words: string[], variables: Variables) {
    const { PATH, NEXT_DIST_DIR } = process.env;
    const env = { PATH, NEXT_DIST_DIR, NODE_ENV: "production", ...variables };
    const child = spawn(process.execPath, words, {
      cwd: PACKAGE_ROOT,
      env,
      stdio: ["ignore", "pipe", "inherit"],
    });
    const ended = once(child, "exit");
    this.defer(() => child.kill() && ended);
    for await (const line of createInterface(child.stdout)) {
      const url = /running at (\S+)/.exec(line)?.[1];
      if (url) return { url, pid: child.pid as number };
    }
    throw new Error(`${words.join(" ")} did not start.`);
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
    const { url } = await this.start(["bench/lab/model.js"], { DELAY_MS: String(delayMs) });
    const variables = {
      COUNTERSIGN_REVIEWERS: "compatible:llama-scripted",
      COMPATIBLE_BASE_URL: `${url}/v1`,
    };
    return { url, variables, calls: async () => Number(await (await fetch(`${url}/calls`)).text()) };
  }

  /** The built server as shipped, on a fresh database. */
  async countersign(variables: Variables = {}, kind: DatabaseKind = "server") {
    const database = await this.database(kind);
    const settings = { PORT: "0", ...database.variables, ...UNATTENDED, ...variables };
    const { url, pid } = await this.start(["bin/countersign.js", "serve"], settings);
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
    const { url } = await this.start(["bench/peer/langgraph.js"], {
      ...storage,
      MODEL_URL: modelUrl,
      DURABILITY: durability,
    });
    const anyone = this.caller(url);
    return { agent: anyone, person: anyone, sql: database?.sql };
  }

  caller(url: string, headers?: Variables) {
    const made = caller(url, headers);
    this.defer(made.close);
    return made;
  }
}

export type Site = Awaited<ReturnType<Lab["countersign"]>>;
