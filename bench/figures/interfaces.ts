import assert from "node:assert";
import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { execa } from "execa";
import { type Figure, interleave, median, reported, spread, timed } from "@/bench/lab/figure";
import type { Lab } from "@/bench/lab/lab";
import { plan, VERDICT } from "@/bench/lab/workload";

const SIZES = { "4 KB": 4096, "2 MB": 2047 * 1024 };

/** One review through each interface, on the embedded database. */
export async function interfaces(lab: Lab): Promise<Figure[]> {
  const site = await lab.countersign((await lab.model()).variables, "embedded");
  const file = `${lab.folder()}/plan.md`;
  const env = { COUNTERSIGN_DATA: site.settings.COUNTERSIGN_DATA };
  const node = (words: string[], input = "") =>
    execa(process.execPath, words, { env, extendEnv: false, input, reject: false });

  const reviews: Record<string, (text: string) => Promise<unknown>> = {
    REST: async (text) =>
      assert.equal(
        (await site.agent.post("/runs", { scope: "plan", plan: text, ...VERDICT })).rounds.length,
        1,
      ),
    MCP: async (plan) =>
      assert.match(JSON.stringify(await site.tool("submit_plan", { plan })), /No rollback/),
    async "the command"(text) {
      writeFileSync(file, text);
      assert.equal((await node(["bin/countersign.js", "review", "--new", file])).exitCode, 1);
    },
    async "the hook"(text) {
      const event = {
        session_id: randomUUID(),
        hook_event_name: "PreToolUse",
        tool_name: "ExitPlanMode",
        tool_input: { plan: text },
      };
      assert.match(
        (await node(["bin/countersign.js", "hook", "claude"], JSON.stringify(event))).stdout,
        /No rollback/,
      );
    },
  };

  const figures: Figure[] = [];
  for (const [size, bytes] of Object.entries(SIZES)) {
    const sides = Object.entries(reviews).map(([name, review]) => {
      const sample = () => {
        const text = plan(bytes);
        return timed(() => review(text));
      };
      return [name, sample];
    });
    const bare = () => timed(() => node(["-e", "0"]));
    const small = size === "4 KB";
    const times = await interleave(
      { ...Object.fromEntries(sides), bare },
      (small ? 5 : 1) * (lab.quick ? 3 : 9),
      small ? 5 : 1,
    );
    for (const name of Object.keys(reviews)) {
      figures.push(
        reported(`A review of ${size} through ${name}, ms`, median(times[name]), spread(times[name], "ms")),
      );
    }
    if (!small) continue;
    const added = median(times["the hook"]) - median(times.REST);
    figures.push(
      reported(
        "What the hook adds to a review, ms",
        added,
        `Node alone starts in ${spread(times.bare, "ms")}`,
      ),
    );
  }
  return figures;
}
