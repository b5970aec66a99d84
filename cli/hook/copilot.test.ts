import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { copilotTranscript } from "@/test/copilot-transcript";
import { temporaryFolder } from "@/test/repository";
import { copilot } from "./copilot";
import { inMainSession, sessionFile } from "./copilot-session";
import { claudeMoment } from "./moments/claude";
import { copilotMoment } from "./moments/copilot";

const MAIN = { session_id: "main", cwd: "/shop" };
let transcript: ReturnType<typeof copilotTranscript>;
let path: string;
beforeEach(() => {
  const home = temporaryFolder();
  vi.stubEnv("COPILOT_HOME", home);
  vi.stubEnv("COUNTERSIGN_DATA", join(home, "data"));
  path = sessionFile(MAIN, "events.jsonl");
  mkdirSync(dirname(path), { recursive: true });
  transcript = copilotTranscript(path);
});
afterEach(() => vi.unstubAllEnvs());

const momentOf = (hook_event_name: string, fields: object) =>
  copilotMoment(inMainSession({ ...MAIN, hook_event_name, ...fields }));
const turnEnd = () => copilot.readTurnEnd(transcript.fire(MAIN));

test.each([
  ["Add it", "Add it"],
  ["[[PLAN]] Add it", "Add it"],
  [
    "[[PLAN]] I want to create an implementation plan. Please:\n1. Look\n\nMy request: A\nMy request: B",
    "A\nMy request: B",
  ],
  ["[[PLAN]] I want to create an implementation plan. Please:\n1. Look", undefined],
  ["You are now in fleet mode. Dispatch.\n\nUser request: Add it", "Add it"],
  ['<system_notification>\nAgent "a" is now idle.\n</system_notification>', undefined],
  ["You have not yet marked the task as complete using the task_complete tool.", undefined],
  ["You called task_complete right after your plan was approved", undefined],
  ["Why is there a <system_notification>?", "Why is there a <system_notification>?"],
])("of the prompt %j, the user wrote %j", (prompt, text) => {
  expect(momentOf("UserPromptSubmit", { prompt })).toEqual({ kind: "prompt", text });
});

const declined = (words: string) =>
  `Plan not approved. User feedback:\n\n${words}\n\nPlease update the plan.`;

test.each([
  ["Plan approved! Exited plan mode.\n\nYou are now in autopilot mode.", { accepted: true, later: false }],
  ["Plan approved! Interactive mode without automatic execution.", { accepted: true, later: true }],
  [declined("Plan approved? No.\n\nLater."), { accepted: false, text: "Plan approved? No.\n\nLater." }],
  [declined("User requested changes but did not provide specific feedback."), { accepted: false }],
])("the dialog's result %j", (text_result_for_llm, dialog) => {
  const event = { tool_name: "exit_plan_mode", tool_result: { text_result_for_llm } };
  expect(momentOf("PostToolUse", event)).toEqual({ kind: "dialog", ...dialog });
});

test.each([
  ["User responded: Everyone", { kind: "answers", text: '(The agent asked: "Who?")\nEveryone' }],
  ["User cancelled the request.", undefined],
])("a question's result %j", (text_result_for_llm, moment) => {
  const asked = { tool_name: "AskUserQuestion", tool_input: { message: "Who?" } };
  expect(momentOf("PostToolUse", { ...asked, tool_result: { text_result_for_llm } })).toEqual(moment);
});

test.each([
  ["Write", { path: "a.js" }, { paths: ["/shop/a.js"] }],
  ["Edit", "*** Begin Patch\n*** Add File: b.js\n+b\n*** End Patch", { paths: ["/shop/b.js"] }],
  ["Bash", { command: "make", mode: "async" }, { paths: [], background: true }],
])("what %s is about to write", (tool_name, tool_input, use) => {
  expect(momentOf("PreToolUse", { tool_name, tool_input }).sighting).toEqual({ step: "tool", ...use });
});

test("a nested sub-agent's events, which name only its parent, reach the main session", () => {
  const inner = { agent_id: "inner", parent_agent_id: "outer" };
  const start = inMainSession({ ...inner, sessionId: "another", transcriptPath: path });
  const prompt = inMainSession({ ...inner, session_id: "inner", hook_event_name: "UserPromptSubmit" });
  expect([start.session_id, prompt.session_id]).toEqual(["main", "main"]);
  expect(copilotMoment(start).sighting).toMatchObject({ step: "start", agent: "inner", by: "outer" });
  expect(momentOf("Stop", { ...inner, transcript_path: path })).toBeUndefined();
});

test("a pause holds through autopilot's reminder, until the agent works on or the user speaks", async () => {
  const complete = { name: "task_complete", arguments: { summary: "Blocked." } };
  transcript.says("Countersign-Pause: which name?");
  transcript.add("assistant.message", { content: "A sub-agent's." }, "other");
  transcript.add("user.message", { source: "autopilot" });
  transcript.says("", complete);
  expect((await turnEnd()).message).toBe("Countersign-Pause: which name?\n\nBlocked.");
  transcript.says("I will guess.", { name: "edit" });
  transcript.says("Done.");
  expect((await turnEnd()).message).toBe("Done.");
  transcript.add("user.message");
  expect((await turnEnd()).message).toBe("");
});

test("the closing message is waited for, since the transcript is written late", async () => {
  const ending = copilot.readTurnEnd({ ...MAIN, timestamp: "2100-01-01T00:00:00Z" });
  transcript.says("Late.");
  vi.setSystemTime("2100-01-01T00:00:01Z");
  transcript.add("hook.start");
  vi.useRealTimers();
  expect((await ending).message).toBe("Late.");
});

const started = (executionMode: string) => ["subagent.started", { executionMode }, "a"] as const;
const COMPLETED = ["subagent.completed", {}, "a"] as const;
const HEARD = ["assistant.turn_start"] as const;

test.each([
  ["runs", [started("background")], true],
  ["has only just finished", [started("background"), COMPLETED], true],
  ["was given more work", [started("background"), COMPLETED, ["user.message", {}, "a"], HEARD], true],
  ["was heard of", [started("background"), COMPLETED, HEARD], false],
  ["ran in the foreground", [started("sync"), COMPLETED], false],
  ["was stopped", [started("background"), ["subagent.completed", { cancelled: true }, "a"]], false],
  ["ended with an earlier process", [started("background"), ["session.resume"]], false],
] as const)("a turn with a sub-agent that %s", async (_, entries, pauses) => {
  for (const [type, data, agent] of entries) transcript.add(type, data, agent);
  expect((await turnEnd()).pauses).toBe(pauses);
});

test("the author is of each family that has worked in this turn, and of none that is unknown", () => {
  const author = () => copilot.author(transcript.fire(MAIN));
  expect(author()).toEqual({ name: "Copilot CLI" });
  transcript.says("An earlier turn.");
  transcript.add("user.message");
  transcript.model = "house-model";
  transcript.says("Mine.");
  expect(author()).toEqual({ name: "Copilot CLI", model: "house-model" });
  transcript.add("assistant.message", { model: "gemini-3.8-flash" }, "reader");
  transcript.add("tool.execution_complete", { model: "mai-code-1", fileEdits: [{ path: "a" }] }, "writer");
  transcript.model = "gpt-5.4";
  transcript.says("Done.");
  expect(author()).toMatchObject({ model: "gpt-5.4", family: "microsoft+openai" });
});

test("Claude Code's hook ignores Copilot CLI's events, but no variable alone switches it off", () => {
  const stop = { ...MAIN, hook_event_name: "Stop" };
  const plan = { ...MAIN, hook_event_name: "PreToolUse", tool_name: "ExitPlanMode" };
  expect(claudeMoment(transcript.fire(stop)).kind).toBe("turn_end");
  vi.stubEnv("COPILOT_PROJECT_DIR", "/shop");
  expect([claudeMoment(stop).kind, claudeMoment(transcript.fire(plan)).kind]).toEqual(["turn_end", "plan"]);
  for (const event of [stop, { sessionId: "main" }])
    expect(claudeMoment(transcript.fire(event))).toBeUndefined();
});
