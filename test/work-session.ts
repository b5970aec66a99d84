import { randomUUID } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { AgentName } from "@/cli/hook/agent";
import { type Gate, safePlan } from "./command";
import { startConversation } from "./conversation";
import type { Json } from "./harness/caller";
import { isValidation } from "./harness/models";
import { Repository, temporaryFolder } from "./repository";

/** A repository whose one check fails while app.js holds the word "broken", and notes each time that it runs. */
export async function startShop(gate: Gate) {
  const log = join(temporaryFolder(), "checks.log");
  const repository = Repository.create({
    "app.js": "start();\n",
    "notes.md": "Notes.\n",
    ".gitignore": "secret.txt\n",
  });
  const check = `echo ran >> ${log}; ! grep broken app.js`;
  const run = (words: string[], env = {}) => gate.box.run(words, { cwd: repository.root, env });
  await run(["checks", "add", "--yes", check]);
  // Refused work is remembered across the project, so each shop's changes are its own.
  const mark = randomUUID();
  return {
    repository,
    check,
    run,
    write: (word: string, name = "app.js") => repository.write({ [name]: `${word}(); // ${mark}\n` }),
    checksRun: () => (existsSync(log) ? readFileSync(log, "utf8").split("\n").length - 2 : 0),
    validations: () =>
      gate.models.calls
        .map(({ prompt }) => prompt)
        .filter((text) => isValidation(text) && text.includes(mark)),
  };
}

export type Shop = Awaited<ReturnType<typeof startShop>>;

/** A coding session whose hooks gate work, with each agent's own events. */
export function startSession(gate: Gate, shop: Shop, agent: AgentName, flags = ["--gate", "work"]) {
  const chat = startConversation(gate, agent, { attended: true, cwd: shop.repository.root });
  const plan = safePlan(chat.title);
  let turn = "turn-1";
  let said = "";
  let wasSentBack = false;
  const eventOf = (names: Partial<Record<AgentName, string>>, fields: object) => ({
    ...{ ...chat.common, prompt_id: turn, turn_id: turn, hook_event_name: names[agent] ?? names.claude },
    ...fields,
  });
  const promptEvent = (prompt: string) =>
    eventOf({ claude: "UserPromptSubmit", codex: "UserPromptSubmit", gemini: "BeforeAgent" }, { prompt });
  function stopEvent(message: string, fields = {}) {
    if (agent === "copilot") chat.log.says(message);
    said = wasSentBack ? `${said}\n${message}` : message;
    const texts = { last_assistant_message: message, prompt_response: said, stop_hook_active: wasSentBack };
    return eventOf({ claude: "Stop", codex: "Stop", gemini: "AfterAgent" }, { ...texts, ...fields });
  }

  async function send(event: object, env = {}) {
    const { output, decision, toModel } = await chat.send(event, flags, env);
    return {
      output,
      toModel,
      sentBack: decision === "block",
      shown: output?.systemMessage ?? output?.reason,
    };
  }

  function say(prompt: string, env = {}) {
    turn = chat.userSpeaks();
    wasSentBack = false;
    return send(promptEvent(prompt), env);
  }

  async function stop(message = "Done.", fields = {}, env = {}) {
    const answer = await send(stopEvent(message, fields), env);
    wasSentBack = answer.sentBack;
    if (wasSentBack && agent === "copilot") chat.log.add("user.message");
    if (wasSentBack && (agent === "gemini" || agent === "copilot")) await send(promptEvent(answer.toModel));
    return answer;
  }

  function accept(text = plan, result = "Plan approved.") {
    if (agent === "codex") return say("Implement the plan.");
    const tool = {
      claude: { tool_name: "ExitPlanMode", tool_response: { plan: text } },
      gemini: { tool_name: "exit_plan_mode", tool_response: { llmContent: result } },
      copilot: { tool_name: "exit_plan_mode", tool_result: { text_result_for_llm: result } },
    };
    return send(eventOf({ claude: "PostToolUse", codex: "", gemini: "AfterTool" }, tool[agent]));
  }

  const present = (text = plan) => chat.present(text, flags);
  return {
    ...{ chat, plan, send, say, stop, accept, present, promptEvent, stopEvent },
    startStop: (message = "Done.") => chat.start(stopEvent(message), flags),
    async begin(request = "Add the column.") {
      await say(request);
      await present();
      return accept();
    },
    work: async (title = chat.title): Promise<Json> =>
      gate.server.admin.get(`/runs/${(await gate.find(title)).id}/work`),
  };
}

/** A person's verdict on the last attempt. */
export function judge(gate: Gate, { run, attempts }: Json, outcome: string, reason = "I looked.") {
  const body = { attempt: attempts.at(-1).attempt, outcome, reason };
  return gate.server.admin.post(`/traces/${run.root_trace_id}/validation`, body);
}
