import assert from "node:assert";
import { randomUUID } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { type Figure, interleave, median, reported, slowdown, spread, timed } from "@/bench/lab/figure";
import type { Lab } from "@/bench/lab/lab";
import { COMMAND } from "@/test/harness/processes";
import { BASE, CHECKOUT, changedFile, evidence } from "@/test/sample-evidence";
import { subAgentEvents } from "@/test/sub-agent-events";

const SIZES = { "3 files": 3, "1,000 files and 2 MB": 1000 };
const source = () => Array.from({ length: 45 }, () => `call("${randomUUID()}");`).join("\n");

/** What the work gate costs a turn, on the embedded database. Checks are the user's own, so there are none. */
export async function work(lab: Lab): Promise<Figure[]> {
  const site = await lab.countersign((await lab.model()).variables, "embedded");
  const env = { COUNTERSIGN_DATA: site.settings.COUNTERSIGN_DATA, PATH: process.env.PATH };
  const node = (words: string[], cwd: string, input = "") =>
    execa(process.execPath, words, { env, extendEnv: false, cwd, input, reject: false });
  const hook = (agent: string, gate: string, cwd: string, event: object) =>
    node([COMMAND, "hook", agent, "--gate", gate], cwd, JSON.stringify({ cwd, ...event }));

  const send = (root: string, event: object) => hook("claude", "all", root, { session_id: root, ...event });

  const folder = lab.folder();
  const session = { session_id: randomUUID() };
  const quiet = (event: object) => () =>
    timed(async () =>
      assert.equal((await hook("claude", "work", folder, { ...session, ...event })).stdout, ""),
    );
  const idle = await interleave(
    {
      prompt: quiet({ hook_event_name: "UserPromptSubmit", prompt: "What does this do?" }),
      stop: quiet({ hook_event_name: "Stop", last_assistant_message: "It starts the server." }),
      tool: quiet({ hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command: "ls" } }),
      node: () => timed(() => node(["-e", "0"], folder)),
    },
    lab.quick ? 21 : 101,
    5,
  );
  const figures = [
    slowdown("A prompt with no plan, times starting Node", { large: idle.prompt, small: idle.node }, 1.5),
    slowdown("The end of that turn, times starting Node", { large: idle.stop, small: idle.node }, 1.5),
    slowdown("An edit or a command in it, times starting Node", { large: idle.tool, small: idle.node }, 1.5),
  ];

  for (const [size, count] of Object.entries(SIZES)) {
    const names = Array.from({ length: count }, (_, index) => `src/file-${index}.js`);
    async function changed(before?: (root: string) => Promise<unknown>) {
      const root = lab.folder();
      await execa("git", ["init", "--quiet", root]);
      await before?.(root);
      mkdirSync(join(root, "src"));
      for (const name of names) writeFileSync(join(root, name), source());
      return root;
    }
    const sides = {
      async REST() {
        const { id } = await site.agent.post("/runs", {
          scope: "tasks",
          request: "Add calls.",
          checkout: CHECKOUT,
        });
        await site.agent.post(`/runs/${id}/base`, { base: BASE });
        const files = names.map((name) => changedFile(name, source()));
        const body = { attempt: 1, evidence: evidence("", [], { files }), wait: 50 };
        return timed(async () => assert((await site.agent.post(`/runs/${id}/evidence`, body)).signature));
      },
      async finish() {
        const root = await changed();
        return timed(async () =>
          assert.equal((await node([COMMAND, "finish", "--request", "Add calls."], root)).exitCode, 0),
        );
      },
      async "the hook"() {
        const root = await changed((empty) =>
          send(empty, { hook_event_name: "UserPromptSubmit", prompt: "Add calls." }),
        );
        return timed(async () =>
          assert.match((await send(root, { hook_event_name: "Stop" })).stdout, /Signed by/),
        );
      },
    };
    for (const [name, times] of Object.entries(await interleave(sides, lab.quick ? 3 : 7)))
      figures.push(reported(`Signing ${size} through ${name}, ms`, median(times), spread(times, "ms")));

    const times: Record<string, number[]> = { start: [], end: [] };
    for (let round = 0; round < (lab.quick ? 3 : 7); round++) {
      const root = await changed((empty) =>
        send(empty, { hook_event_name: "UserPromptSubmit", prompt: "Add calls." }),
      );
      await send(root, {
        hook_event_name: "Stop",
        last_assistant_message: "Countersign-Pause: now the rest.",
      });
      const child = subAgentEvents("claude", root, "Add more calls.", { folder: lab.folder() });
      times.start.push(await timed(() => send(root, child.launch)));
      for (const event of [child.comeBack("async_launched"), child.edit()]) await send(root, event);
      for (const name of names) writeFileSync(join(root, name.replace("file", "more")), source());
      times.end.push(await timed(() => send(root, child.stop())));
      const [{ id }] = (await site.agent.get("/runs?limit=1")).items;
      assert.equal((await site.agent.get(`/runs/${id}/traces`)).items[1].status, "accepted");
    }
    for (const [moment, each] of Object.entries(times))
      figures.push(
        reported(`The hook at a sub-agent's ${moment}, with ${size}, ms`, median(each), spread(each, "ms")),
      );
  }
  return figures;
}
