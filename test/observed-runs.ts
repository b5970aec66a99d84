import { randomUUID } from "node:crypto";
import type { Json, RestCaller } from "./harness/caller";
import { agrees, isChecklist, isValidation, refuse, type Script, validates } from "./harness/models";
import { BASE, CHECKOUT, check, evidence } from "./sample-evidence";

/** A scripted model that refuses "a risky step", and fails a change with a line that starts with "flawed". */
export const judgesWork: Script = ({ prompt }) => {
  if (isChecklist(prompt)) return { items: [] };
  if (isValidation(prompt)) return validates(prompt, !prompt.includes("+flawed"));
  return prompt.includes("a risky step") ? refuse("No way back") : agrees(prompt);
};

/** Takes runs with a checkout through their steps over REST. Each step answers with the run's work. */
export function observedRuns({ agent, admin }: { agent: RestCaller; admin: RestCaller }) {
  const plan = (fields: Json = {}) =>
    agent.post("/runs", {
      ...{ scope: "full", request: "Stop the flood of logins.", plan: `# Limit\n\n${randomUUID()}` },
      ...{ checkout: CHECKOUT, author: { family: "anthropic" }, wait: 20, ...fields },
    });
  return {
    plan,
    async start(fields: Json = {}, start: object = {}) {
      const { id, checkout } = await plan(fields);
      return agent.post(`/runs/${id}/base`, {
        base: { ...BASE, ...checkout },
        checks: ["npm test"],
        ...start,
      });
    },
    submit: ({ id, attempt }: Json, observed = evidence(randomUUID(), [check()]), fields: object = {}) =>
      agent.post(`/runs/${id}/evidence`, { attempt, evidence: observed, wait: 20, ...fields }),
    async judge({ id, run, attempts }: Json, outcome: string, fields: object = {}) {
      const verdict = { attempt: attempts.at(-1).attempt, outcome, reason: "I looked.", ...fields };
      await admin.post(`/traces/${run.root_trace_id}/validation`, verdict);
      return admin.get(`/runs/${id}/work`);
    },
    revoke: ({ id, signature }: Json, fields: object = {}) =>
      admin.post(`/runs/${id}/revocation`, { attempt: signature.attempt, reason: "It is wrong.", ...fields }),
  };
}
