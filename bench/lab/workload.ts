import assert from "node:assert";
import { seededDice } from "@/test/dice";
import type { RestCaller } from "@/test/harness/caller";
import { ANCHOR, brief } from "@/test/work";

const WORDS =
  `add the column then backfill it in batches and check that every reader copes with null values before
  switching writes over migrate index queue worker retry deploy flag rollback schema table service endpoint cache
  test coverage verify metrics alert staging production customers orders invoices replica lock timeout remove old
  path after one release update documentation config secret rotate client version compatibility review owner`.split(
    /\s+/,
  );
const dice = seededDice(1);
let plans = 0;

/** A different plan each time, of prose that compresses about as real plans do. */
export function plan(bytes = 4096): string {
  let text = `# Plan ${++plans}\n`;
  for (let step = 1; text.length < bytes; step++) {
    if (step % 8 === 1) text += `\n## Phase ${(step >> 3) + 1}\n\n`;
    const words = Array.from({ length: 14 }, () => WORDS[dice(WORDS.length)]);
    text += `- ${words.join(" ")} in \`src/${words[0]}/${dice(1e6).toString(36)}.ts\`.\n`;
  }
  return text.slice(0, bytes);
}

export const VERDICT = { wait: 50, until: "verdict" };

/** Three revisions, each refused; parked; approved by a person. Every answer is checked. */
export async function reviewLoop({
  agent,
  person,
}: {
  agent: RestCaller;
  person: RestCaller;
}): Promise<void> {
  let run = await agent.post("/runs", {
    scope: "plan",
    plan: plan(),
    author: { model: "claude" },
    ...VERDICT,
  });
  for (const round of [1, 2]) {
    assert(
      run.status === "active" &&
        run.rounds.length === round &&
        run.rounds.at(-1).verdict === "request_changes",
    );
    run = await agent.post(`/runs/${run.id}/plans`, { plan: plan(), ...VERDICT });
  }
  assert(run.status === "parked" && run.parked_reason === "round_cap" && run.rounds.length === 3);
  const { id, revision, version } = run;
  const done = await person.post(`/runs/${id}/decisions`, {
    decision: "approve",
    revision,
    version,
    reason: "Go ahead.",
  });
  assert(done.status === "completed");
}

export async function delegate(agent: RestCaller, parent: string, count: number): Promise<string[]> {
  const ids: string[] = [];
  while (ids.length < count) {
    const children = Array.from({ length: Math.min(count - ids.length, 1000) }, (_, index) => ({
      brief: brief(`Move module ${ids.length + index + 1} to the new interface`),
    }));
    ids.push(...(await agent.post(`/traces/${parent}/children`, { children })).children.map(({ id }) => id));
  }
  return ids;
}

/** A run of `size` traces. With `branches` they hang under that many children of the root, else under the root. */
export async function tree(agent: RestCaller, size: number, branches = 0) {
  const run = await agent.post("/runs", { scope: "tasks", anchor: ANCHOR, author: { model: "claude" } });
  const root: string = run.root_trace_id;
  const parents = branches ? await delegate(agent, root, branches) : [root];
  const leaves: string[] = [];
  for (const [index, parent] of parents.entries()) {
    leaves.push(
      ...(await delegate(
        agent,
        parent,
        Math.ceil((size - 1 - branches - leaves.length) / (parents.length - index)),
      )),
    );
  }
  return { id: run.id as string, root, parents, leaves };
}
