import type { Json } from "../harness/caller";
import { type Call, hang, startMockModels } from "../harness/models";
import { type Agent, HANG, type Step } from "./agents/agent";
import { stream } from "./streams";
import { waitFor } from "./terminal";

function allText(value: Json): string {
  if (typeof value === "string") return value;
  return value && typeof value === "object" ? Object.values(value).map(allText).join("\n") : "";
}

/** The scripted model behind a coding agent. Each call takes the next step, and waits if there is none yet. */
export async function startAuthor(agent: Agent) {
  const server = await startMockModels({ keepCalls: false });
  const steps: Step[] = [];
  const calls: Call[] = [];
  let answered = 0;

  server.script(async (call) => {
    if (agent.isSideCall(call)) return call.body.stream ? stream("Scripted") : {};
    const index = calls.push(call) - 1;
    await waitFor("a step of the script", () => index < steps.length);
    answered++;
    const step = steps[index];
    if (step === HANG) return hang();
    return stream(typeof step === "function" ? step(allText(call.body)) : step);
  });

  return {
    url: server.url,
    /** Resolves once the agent has taken every one of these steps. */
    async play(...more: (Step | Step[])[]) {
      steps.push(...more.flat());
      await waitFor("the agent to take the script's steps", () => answered === steps.length);
    },
    /** Waits for a call that has no step yet, and gives its text. */
    async nextCall() {
      await waitFor("the agent to call its model", () => calls.length > steps.length);
      return allText(calls[steps.length].body);
    },
    /** Whether the agent has called its model more often than the script foresaw. */
    isCalled: () => calls.length > steps.length,
  };
}
