import { isOursToStart, startBackgroundServer } from "@/cli/background";
import { showInBrowser } from "@/cli/browser";
import {
  type Agent,
  type AgentName,
  type Answer,
  HOOK_SECONDS,
  type HookContext,
  optionalText,
  type PresentedPlan,
} from "@/cli/hook/agent";
import { notesAfterApproval, notReviewed, stoppedWaiting } from "@/cli/hook/answer";
import { claude } from "@/cli/hook/claude";
import { codex } from "@/cli/hook/codex";
import { countDeadEnd } from "@/cli/hook/dead-ends";
import { passThroughGate } from "@/cli/hook/gate";
import { gemini } from "@/cli/hook/gemini";
import { settlePlanFile } from "@/cli/hook/plan-file";
import { readEvent } from "@/cli/hook/read-event";
import { waitingText } from "@/cli/output/run-text";
import { note } from "@/cli/output/terminal";
import { readThread } from "@/cli/plans/thread";
import { type Client, createClient, hasCode, type Run } from "@/client/index";
import { isInsideReviewer } from "@/local/review-mark";
import { type JsonObject, messageOf } from "@/server/protocol/text";

type HookFlags = {
  auto?: boolean;
  timeout?: number;
  author?: string;
  attach?: boolean;
  open?: boolean;
  data?: string;
};

const AGENTS: Record<AgentName, Agent> = { claude, codex, gemini };
/** Past the time-out, for a step that was under way. */
const GRACE_MS = 2000;

/** One call of the hook. It fills in as the call goes on, so that a failure is answered with all that is known. */
type Call = HookContext & {
  name: AgentName;
  flags: HookFlags;
  deadline: number;
  link?: string;
  browser?: Promise<void>;
};

/** The hook's first call to the server, which starts that server where it is this machine's and is down. */
async function findEarlierRun(client: Client, identity: string): Promise<Run | undefined> {
  const { external_id } = readThread(identity);
  try {
    return await client.findRun(external_id, { retrySeconds: 0 });
  } catch (error) {
    if (hasCode(error, "unreachable", "no_key") && isOursToStart(client)) await startBackgroundServer(client);
    return client.findRun(external_id, { retrySeconds: 3 });
  }
}

const identityOf = ({ name, presented, event }: Call) =>
  `${name}:${presented?.session ?? optionalText(event.session_id) ?? ""}`;

async function reply(answer: Answer, call: Call): Promise<JsonObject> {
  return AGENTS[call.name].reply(countDeadEnd(identityOf(call), answer, call.auto), call);
}

function callPerson(run: Run, call: Call): void {
  // Agents show none of this, but whoever runs the hook by hand or from a script sees it.
  if (!call.presented?.attended && Date.now() < call.deadline)
    note(`Countersign: ${waitingText(run)} ${run.url}`);
  if (call.flags.open) call.browser = showInBrowser(run.url).catch(() => {});
}

async function review(client: Client, presented: PresentedPlan, call: Call): Promise<Answer> {
  const identity = identityOf(call);
  const answer = await passThroughGate({
    client,
    identity,
    earlier: await findEarlierRun(client, identity),
    presented,
    cwd: optionalText(call.event.cwd),
    attach: Boolean(call.flags.attach),
    auto: call.auto,
    deadline: call.deadline,
    onWaiting: ({ url }) => {
      call.link = url;
    },
    onPersonNeeded: (run) => callPerson(run, call),
  });
  await call.browser;
  return settlePlanFile(answer, presented, call.link);
}

async function handle(call: Call): Promise<JsonObject | undefined> {
  const { name, flags } = call;
  const agent = AGENTS[name];
  const client = createClient();
  call.event = await readEvent(process.stdin);

  const passed = agent.followUp?.sessionOf(call.event);
  if (passed) {
    const run = await findEarlierRun(client, `${name}:${passed}`);
    const notes = run && notesAfterApproval(run);
    return notes ? agent.followUp?.reply(notes) : undefined;
  }

  const presented = await agent.readPlan(call.event);
  if (!presented) return;
  if (flags.author) presented.author = { name: presented.author.name, model: flags.author };

  call.presented = presented;

  const interrupted = agent.interrupted?.(call.event)?.then(() => stoppedWaiting(call.link));
  const answer = await Promise.race([review(client, presented, call), ...(interrupted ? [interrupted] : [])]);
  return reply(answer, call);
}

/** Always answers, in time and with exit code 0: every agent carries on past a hook that fails. */
export async function hook(name: AgentName, flags: HookFlags): Promise<number> {
  // Our own reviewer may be one of these agents.
  if (isInsideReviewer(process.env)) return 0;
  if (flags.data) process.env.COUNTERSIGN_DATA = flags.data;

  const timeoutMs = (flags.timeout ?? HOOK_SECONDS[name]) * 1000;
  const call: Call = { name, flags, event: {}, auto: Boolean(flags.auto), deadline: Date.now() + timeoutMs };
  const overdue = new Promise<never>((_, reject) => {
    setTimeout(() => reject(new Error("The hook ran out of time.")), timeoutMs + GRACE_MS);
  });
  const output = await Promise.race([handle(call), overdue]).catch((error: unknown) =>
    reply(notReviewed(messageOf(error), call.link), call),
  );
  // An agent that has stopped listening needs no answer.
  process.stdout.removeAllListeners("error").on("error", () => {});
  await new Promise((flushed) => process.stdout.write(output ? `${JSON.stringify(output)}\n` : "", flushed));
  process.exit(0);
}
