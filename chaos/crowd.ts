import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { planDigest } from "@/server/protocol/digest";
import { bearer, type Json, KEY, type RestCaller } from "@/test/harness/caller";
import { BASE, CHECKOUT, check, evidence } from "@/test/sample-evidence";
import { ANCHOR, brief, report } from "@/test/work";
import type { Page } from "./page";
import type { World } from "./world";

/** A command that was answered with 200, and how to recognise the event that it must have written. */
export type Acknowledged = { run_id: string; what: string; matches(event: Json): boolean };

/** In every plan, so that a log can be searched for it. */
export const PLAN_MARK = "confidential-plan-text";
/** Nobody decides these, so their alarms must arrive and their items must stay. */
export const LEFT_PARKED = "Left parked";

/** Sends the call until it is answered, under one Idempotency-Key, as the client does. */
export async function sendUntilAnswered(
  caller: RestCaller,
  path: string,
  body?: object,
  refusals: number[] = [],
): Promise<Json> {
  const key = { "idempotency-key": randomUUID() };
  for (;;) {
    const answer = await caller.send(body ? "POST" : "GET", path, body, key).catch(() => null);
    if (answer?.status === 200) return answer.body;
    if (answer && refusals.includes(answer.status)) return null;
    if (answer && answer.status < 500)
      throw new Error(`${path} answered ${answer.status}: ${JSON.stringify(answer.body)}`);
    await sleep(150);
  }
}

/** Agents with plans, trees and checkouts, and two people who race each other for what the page shows. */
export function startCrowd({ url, dice }: World, person: RestCaller, page: Page) {
  const agent = bearer(url, KEY);
  const acknowledged: Acknowledged[] = [];
  const note = (run_id: string, what: string, matches: Acknowledged["matches"]) =>
    acknowledged.push({ run_id, what, matches });
  let plans = 0;
  let open = true;
  let agentsDone = false;

  async function create(title: string, fields: object) {
    const run = await sendUntilAnswered(agent, "/runs", { title: `${title} ${randomUUID()}`, ...fields });
    note(run.id, "the run", ({ type }) => type === "run_created");
    return run;
  }

  async function waitFor(path: string, isReady: (answer: Json) => unknown) {
    for (;;) {
      const answer = await sendUntilAnswered(agent, `${path}?wait=50`);
      if (isReady(answer)) return answer;
      await sleep(50);
    }
  }

  async function planner() {
    const left = plans++ % 5 === 0;
    const draft = () => `${PLAN_MARK} ${left || dice(3) ? "risky" : "safe"} plan ${randomUUID()}`;
    let run = await create(left ? LEFT_PARKED : "Plan", {
      scope: "plan",
      plan: draft(),
      max_review_rounds: left ? 1 : 2,
    });
    while (!left) {
      run = await waitFor(
        `/runs/${run.id}`,
        ({ waiting_on }) => waiting_on === "agent" || waiting_on === "nobody",
      );
      if (run.waiting_on === "nobody") return;
      const plan = draft();
      await sendUntilAnswered(agent, `/runs/${run.id}/plans`, { plan, wait: dice(2) * 50 });
      note(run.id, "a revision", ({ draft }) => draft?.digest === planDigest(plan));
    }
  }

  async function builder() {
    const run = await create("Tree", { scope: "tasks", anchor: ANCHOR });
    const root = `/traces/${run.root_trace_id}`;
    const { children } = await sendUntilAnswered(agent, `${root}/children`, {
      children: [{ brief: brief("One") }, { brief: brief("Two") }],
    });
    note(run.id, "a delegation", ({ type }) => type === "children_delegated");
    const noteOn = (trace: number, wanted: string) =>
      note(run.id, `${wanted} on trace ${trace}`, (event) => event.type === wanted && event.trace === trace);
    await Promise.all(
      children.map(async ({ id, token }: Json, index: number) => {
        await sendUntilAnswered(bearer(url, token), `/traces/${id}/report`, { attempt: 1, report: report() });
        noteOn(index + 1, "report_filed");
        await waitFor(`/traces/${id}`, ({ status }) => status === "awaiting_review");
        noteOn(index + 1, "validation_given");
        // It is refused while an outage parks the run.
        const review = { child_trace_id: id, attempt: 1, decision: "ASCEND", reason: "It holds." };
        while (!(await sendUntilAnswered(agent, `${root}/reviews`, review, [409]))) await sleep(300);
        noteOn(index + 1, "report_reviewed");
      }),
    );
    while (!(await sendUntilAnswered(agent, `${root}/report`, { attempt: 1, report: report() }, [409])))
      await sleep(300);
    noteOn(0, "report_filed");
    await waitFor(`/runs/${run.id}`, ({ status }) => status === "completed");
  }

  /** A false "done", then sound work. An outage leaves the validation to be asked again, and no person decides. */
  async function signer() {
    const fields = { scope: "full", request: "Limit logins.", checkout: CHECKOUT };
    const { id } = await create("Work", { ...fields, plan: `${PLAN_MARK} safe plan ${randomUUID()}` });
    await waitFor(`/runs/${id}`, ({ waiting_on }) => waiting_on === "agent");
    const once = (wanted: string) => note(id, wanted, ({ type }) => type === wanted);
    await sendUntilAnswered(agent, `/runs/${id}/base`, { base: BASE, checks: ["npm test"] });
    once("work_started");
    await sendUntilAnswered(agent, `/runs/${id}/directions`, { text: "Keep it small." });
    once("direction_added");
    for (const [index, outcome] of ["failed", "passed"].entries()) {
      const attempt = index + 1;
      const observed = evidence(`${PLAN_MARK} ${randomUUID()}`, [check(outcome)]);
      await sendUntilAnswered(agent, `/runs/${id}/evidence`, { attempt, evidence: observed });
      note(id, `attempt ${attempt}`, ({ submission }) => submission?.attempt === attempt);
    }
    await waitFor(`/runs/${id}`, ({ status }) => status === "completed");
    once("checklist_frozen");
    once("work_signed");
  }

  async function decider() {
    const item = page.items.find(
      ({ reason, run_title }) => reason !== "reviewer_unavailable" && run_title.startsWith("Plan"),
    );
    const run = item && (await sendUntilAnswered(person, `/runs/${item.run_id}`));
    if (run?.waiting_on !== "person" || run.parked_reason === "reviewer_unavailable") return;
    const reason = randomUUID();
    const decision = {
      decision: dice(4) ? "approve" : "reject",
      revision: run.revision,
      version: run.version,
      reason,
    };
    if (!(await sendUntilAnswered(person, `/runs/${run.id}/decisions`, decision, [409]))) return;
    note(run.id, "a decision", (event) => event.decision?.reason === reason);
    note(run.id, "the only decision", ({ type }) => type === "decision_made");
  }

  async function repeat(work: () => Promise<void>, goOn: () => boolean) {
    while (goOn()) {
      await work();
      await sleep(100 + dice(300));
    }
  }
  const agents = Promise.all(
    [planner, planner, planner, planner, builder, builder, signer].map((work) => repeat(work, () => open)),
  );
  const people = Promise.all([decider, decider].map((work) => repeat(work, () => !agentsDone)));
  const finished = Promise.all([
    agents.then(() => {
      agentsDone = true;
    }),
    people,
  ]);
  // A failure is thrown from `finish`, and must not count as unhandled before then.
  finished.catch(() => undefined);

  return {
    acknowledged,
    /** Starts no new work, and resolves once every agent has seen its work through. */
    finish() {
      open = false;
      return finished;
    },
  };
}
