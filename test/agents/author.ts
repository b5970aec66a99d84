import type { Json } from "../harness/caller";
import { type Call, hang, startMockModels } from "../harness/models";
import { type Agent, HANG, type Step } from "./agents/agent";
import { PLAN } from "./shop";
import { stream } from "./streams";
import { waitFor } from "./terminal";

function allText(value: Json): string {
  if (typeof value === "string") return value;
  return value && typeof value === "object" ? Object.values(value).map(allText).join("\n") : "";
}

/** One conversation's steps. Each call takes the next, and waits if there is none yet. */
function script() {
  const steps: Step[] = [];
  const calls: Call[] = [];
  let answered = 0;
  return {
    async answer(call: Call) {
      const index = calls.push(call) - 1;
      await waitFor("a step of the script", () => index < steps.length);
      answered++;
      const step = steps[index];
      if (step === HANG) return hang();
      return stream(typeof step === "function" ? step(allText(call.body)) : step);
    },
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

/** The scripted model behind a coding agent. */
export async function startAuthor(agent: Agent) {
  const server = await startMockModels({ keepCalls: false });
  const main = script();
  const subAgents = new Map<string, ReturnType<typeof script>>();

  server.script((call) => {
    const text = allText(call.body);
    // A parent's conversation holds its children's briefs too, and only the main one holds the plan.
    const own = text.includes(PLAN.split("\n")[0])
      ? undefined
      : [...subAgents].find(([brief]) => text.includes(brief));
    if (own) return own[1].answer(call);
    if (agent.isSideCall(call)) return call.body.stream ? stream("Scripted") : {};
    return main.answer(call);
  });

  return {
    ...main,
    url: server.url,
    /** The script of the sub-agent that gets this brief. Name a parent before its children. */
    subAgent: (brief: string) => subAgents.set(brief, script()).get(brief),
  };
}
