import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { type AgentName, WAITING } from "@/cli/hook/agent";
import { type Gate, riskyPlan } from "./command";
import { copilotTranscript } from "./copilot-transcript";
import type { Variables } from "./harness/processes";

/** Copilot CLI's lines for the user come before the answer, and are put where the other agents have them. */
function readOutput(stdout: string) {
  if (!stdout) return;
  const parts = stdout.split("\n").map((line) => JSON.parse(line));
  const shown = parts.filter(({ type }) => type === "progress").map(({ message }) => message);
  const systemMessage = shown.filter((line) => !line.startsWith(WAITING)).join("\n");
  return { ...parts.find(({ type }) => !type), ...(systemMessage && { systemMessage }) };
}

/** One conversation with a coding agent, whose events have the vendor's shape and one field that we do not know. */
export function startConversation(
  gate: Gate,
  agent: AgentName,
  { attended = false, cwd = join(gate.box.home, "shop", "src") } = {},
) {
  const session_id = randomUUID();
  const plans = join(gate.box.home, "session-state", session_id);
  const file = gate.box.write(`session-state/${session_id}/plan.md`, "");
  const transcript_path = join(plans, "events.jsonl");
  const log = copilotTranscript(transcript_path);
  const common = {
    session_id,
    transcript_path,
    cwd,
    from_the_future: { x: 1 },
  };
  // How each real agent shows whether a person is there: two in their environment, and Codex in its transcript.
  const variables = {
    GEMINI_PLANS_DIR: plans,
    COPILOT_HOME: gate.box.home,
    ...(attended && { CLAUDE_CODE_ENTRYPOINT: "cli", GEMINI_SESSION_ID: session_id }),
  };
  const opening = { type: "session_meta", payload: { source: attended ? "cli" : "exec" } };
  let turn = "turn-1";
  let continued = false;

  function eventFor(plan: string) {
    writeFileSync(file, plan);
    if (agent === "gemini") {
      return {
        ...common,
        hook_event_name: "BeforeTool",
        timestamp: "2027-01-02T09:00:00Z",
        tool_name: "exit_plan_mode",
        tool_input: { plan_filename: "plan.md" },
      };
    }
    if (agent === "copilot") {
      log.says("", { name: "exit_plan_mode" });
      const tool_input = { summary: "A summary.", recommendedAction: "autopilot" };
      return { ...common, hook_event_name: "PreToolUse", tool_name: "exit_plan_mode", tool_input };
    }
    if (agent === "claude") {
      const tool_input = {
        plan: "A stale copy.",
        planFilePath: file,
        allowedPrompts: [{ tool: "Bash", prompt: "run tests" }],
      };
      return {
        ...common,
        hook_event_name: "PreToolUse",
        permission_mode: "plan",
        prompt_id: turn,
        tool_name: "ExitPlanMode",
        tool_use_id: "toolu_1",
        tool_input,
      };
    }
    const item = (turn_id: string, text: string) => ({
      type: "event_msg",
      payload: { type: "item_completed", turn_id, item: { type: "Plan", text } },
    });
    writeFileSync(
      transcript_path,
      [opening, item("turn-0", "An old plan."), item(turn, plan)]
        .map((line) => `${JSON.stringify(line)}\n`)
        .join(""),
    );
    return {
      ...common,
      hook_event_name: "Stop",
      turn_id: turn,
      model: "gpt-5-codex",
      permission_mode: "default",
      stop_hook_active: continued,
      last_assistant_message: null,
    };
  }

  const start = (event: object, flags: string[] = [], env: Variables = {}) =>
    gate.box.run(["hook", agent, ...flags], {
      input: JSON.stringify(agent === "copilot" ? log.fire(event) : event),
      env: { ...variables, ...env },
    });

  async function send(event: object, flags?: string[], env?: Variables) {
    const { exitCode, stdout } = await start(event, flags, env);
    expect(exitCode).toBe(0);
    const output = readOutput(stdout);
    const specific = agent === "copilot" ? output : output?.hookSpecificOutput;
    const decision =
      specific?.permissionDecision ?? output?.decision ?? (output?.continue === false ? "halt" : "none");
    continued = decision === "block";
    return {
      output,
      decision,
      toModel:
        decision === "deny" || decision === "block"
          ? (specific?.permissionDecisionReason ?? output.reason)
          : specific?.additionalContext,
    };
  }

  const title = `Plan ${session_id}`;
  const present = (plan: string, flags?: string[], env?: Variables) => send(eventFor(plan), flags, env);
  return {
    title,
    common,
    file,
    transcript: transcript_path,
    log,
    eventFor,
    start,
    send,
    present,
    userSpeaks() {
      if (agent === "copilot") log.add("user.message");
      turn = randomUUID();
      continued = false;
      return turn;
    },
    /** Two refusals reach the cap; the hook gives up on the parked run. Gives the last text. */
    async park() {
      await present(riskyPlan(title));
      await present(riskyPlan(title, "Again."), ["--timeout", "0"]);
      await expect.poll(async () => (await gate.find(title)).status, { timeout: 20_000 }).toBe("parked");
      return riskyPlan(title, "Again.");
    },
  };
}
