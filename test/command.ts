import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import { type Json, KEY } from "./harness/caller";
import { startTestServer } from "./harness/in-process";
import { agrees, isChecklist, isValidation, refuse, startMockModels, validates } from "./harness/models";
import { runCommand, type Variables } from "./harness/processes";

/** A home folder of its own, in which the built command runs with nothing of this machine's environment. */
export function sandbox(variables: Variables = {}) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "countersign home-")));
  const data = join(home, "data");
  const env = { PATH: process.env.PATH, HOME: home, COUNTERSIGN_DATA: data, PORT: "0", ...variables };
  return {
    home,
    data,
    env,
    write(name: string, content: string | Uint8Array) {
      const path = join(home, name);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, content);
      return path;
    },
    run(words: string[], options: { input?: string | Uint8Array; env?: Variables; cwd?: string } = {}) {
      const { input = "", cwd = home } = options;
      return runCommand(words, { ...env, ...options.env }, { input, cwd, timeout: 50_000 });
    },
    remove: () => rmSync(home, { recursive: true, force: true, maxRetries: 5 }),
  };
}

export type Sandbox = ReturnType<typeof sandbox>;

/** It also fails any change that adds the word "flawed". */
export function judgeAtGate({ prompt }: { prompt: string }) {
  if (isValidation(prompt)) return validates(prompt, !/^\+.*flawed/m.test(prompt));
  return prompt.includes("a risky step") && !isChecklist(prompt) ? refuse("No way back") : agrees(prompt);
}

/** A real server whose scripted reviewer refuses any plan that holds "a risky step", and a sandbox that calls it. */
export async function startGate() {
  const models = await startMockModels();
  models.script(judgeAtGate);
  const server = await startTestServer(models.variables("compatible:llama-test"));
  const box = sandbox({ COUNTERSIGN_URL: server.url, COUNTERSIGN_KEY: KEY });
  const find = async (title: string): Promise<Json> => {
    const { items } = await server.admin.get("/runs?limit=1000");
    const found = items.find((run: Json) => run.title === title);
    return found && server.admin.get(`/runs/${found.id}`);
  };
  return {
    models,
    server,
    box,
    /** The newest run with this title, as a person sees it. */
    find,
    /** Decides once that run waits for a person. */
    async decide(title: string, decision: string, fields: object = { reason: "Because I say so." }) {
      await expect.poll(async () => (await find(title))?.waiting_on, { timeout: 20_000 }).toBe("person");
      return server.decide(await find(title), decision, fields);
    },
    async stop() {
      await server.stop();
      await models.close();
      box.remove();
    },
  };
}

export type Gate = Awaited<ReturnType<typeof startGate>>;

export const safePlan = (title: string) => `# ${title}\n\nBack up the orders table, then add the column.\n`;
export const riskyPlan = (title: string, more = "") => `${safePlan(title)}Then take a risky step.\n${more}`;

/** A port of our own on which every connection is cut, as by a server that is down. */
export async function startDeadServer() {
  const server = createServer((socket) => socket.destroy());
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  return { url: `http://127.0.0.1:${(server.address() as Json).port}`, close: () => void server.close() };
}
