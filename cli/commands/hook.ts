import { randomUUID } from "node:crypto";
import {
  type Agent,
  type AgentName,
  type Answer,
  type Exchange,
  optionalText,
  type Presented,
} from "@/cli/hook/agent";
import { approvalNotes, notReviewed } from "@/cli/hook/answer";
import { claude } from "@/cli/hook/claude";
import { codex } from "@/cli/hook/codex";
import type { HookFlags } from "@/cli/hook/command-line";
import { passThroughGate } from "@/cli/hook/gate";
import { gemini } from "@/cli/hook/gemini";
import { messageOf, printable } from "@/cli/output/terminal";
import { readText, readTextFile } from "@/cli/plans/read-text";
import { readThread } from "@/cli/plans/thread";
import { type Client, createClient, hasCode, type Run } from "@/client/index";
import { sha256 } from "@/server/protocol/digest";
import { LIMITS } from "@/server/protocol/limits";
import { isJsonObject, type JsonObject, planText } from "@/server/protocol/text";

const AGENTS: Record<AgentName, Agent> = { claude, codex, gemini };
/** Past the time-out, for a step that was under way. */
const GRACE_MS = 2000;

/** One call of the hook. It fills in as the call goes on, so that a failure is answered with all that is known. */
type Call = Exchange & { name: AgentName; flags: HookFlags; deadline: number; link?: string };

// A first use is slow. These make it while the server is at work, when it costs the agent no time.
function prepareToSubmit(): void {
  sha256(randomUUID());
}

function prepareToAnswer(): void {
  void process.stdout;
  printable(" ");
}

async function readEvent(): Promise<JsonObject> {
  const text = await readText(process.stdin, "the hook's event", LIMITS.requestBytes);
  try {
    const event: unknown = JSON.parse(planText(text));
    if (isJsonObject(event)) return event;
  } catch {}
  throw new Error("The hook's event is not a JSON object.");
}

/** The hook's first call to the server, which starts that server where it is this machine's and is down. */
async function findEarlierRun(client: Client, identity: string): Promise<Run | undefined> {
  const { external_id } = readThread(identity);
  try {
    return await client.findRun(external_id, { retrySeconds: 0, onSent: prepareToSubmit });
  } catch (error) {
    const { isOursToStart, startBackgroundServer } = await import("@/cli/background");
    if (hasCode(error, "unreachable", "no_key") && isOursToStart(client)) await startBackgroundServer(client);
    return client.findRun(external_id, { retrySeconds: 3 });
  }
}

/** Agents go on to read the plan's file, whatever the hook says, so it must hold the approved text. */
async function settlePlanFile(answer: Answer, { path, text }: Presented, link?: string): Promise<Answer> {
  if (answer.kind !== "approved" || !path) return answer;
  const onDisk = await readTextFile(path);
  if (planText(onDisk) === planText(answer.plan)) return answer;
  if (onDisk !== text) return notReviewed("Its file changed during the review.", link);
  const { writeAtomically } = await import("@/cli/write-atomically");
  writeAtomically(path, answer.plan);
  return answer;
}

async function handle(call: Call): Promise<JsonObject | undefined> {
  const { name, flags } = call;
  const agent = AGENTS[name];
  const client = createClient();
  call.event = await readEvent();

  const passed = agent.followUp?.sessionOf(call.event);
  if (passed) {
    const run = await findEarlierRun(client, `${name}:${passed}`);
    const notes = run?.approved_by && approvalNotes(run, run.approved_plan !== null);
    return notes ? agent.followUp?.reply(printable(`From Countersign:\n\n${notes}`)) : undefined;
  }

  const presented = await agent.readPlan(call.event);
  if (!presented) return;
  if (flags.author) presented.author = { name: presented.author.name, model: flags.author };

  let mayOpenBrowser = flags.open;
  function onWaiting(run: Run) {
    call.link = run.url;
    if (!mayOpenBrowser || run.waiting_on !== "person") return;
    mayOpenBrowser = false;
    import("@/cli/browser").then(({ showInBrowser }) => showInBrowser(run.url)).catch(() => {});
  }

  const identity = `${name}:${presented.session}`;
  const earlier = await findEarlierRun(client, identity);
  const cwd = optionalText(call.event.cwd);
  const answer = await passThroughGate({
    client,
    identity,
    earlier,
    presented,
    cwd,
    attach: Boolean(flags.attach),
    deadline: call.deadline,
    onSent: prepareToAnswer,
    onWaiting,
  });
  return agent.reply(await settlePlanFile(answer, presented, call.link), call);
}

/** Always answers, in time and with exit code 0: every agent carries on past a hook that fails. */
export async function hook(name: AgentName, flags: HookFlags): Promise<number> {
  // Our own reviewer may be one of these agents.
  if (process.env.COUNTERSIGN_REVIEWING === "1") return 0;
  if (flags.data) process.env.COUNTERSIGN_DATA = flags.data;

  const timeoutMs = (flags.timeout ?? AGENTS[name].defaultSeconds) * 1000;
  const call: Call = { name, flags, event: {}, auto: Boolean(flags.auto), deadline: Date.now() + timeoutMs };
  const overdue = new Promise<never>((_, reject) => {
    setTimeout(() => reject(new Error("The hook ran out of time.")), timeoutMs + GRACE_MS);
  });
  const output = await Promise.race([handle(call), overdue]).catch((error: unknown) =>
    AGENTS[name].reply(notReviewed(messageOf(error), call.link), call),
  );
  // An agent that has stopped listening needs no answer.
  process.stdout.on("error", () => {});
  await new Promise((flushed) => process.stdout.write(output ? `${JSON.stringify(output)}\n` : "", flushed));
  process.exit(0);
}
