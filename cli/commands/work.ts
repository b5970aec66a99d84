import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import which from "which";
import { collectAtEachReport } from "@/cli/collect-reports";
import { connect } from "@/cli/connect";
import { waitWhile } from "@/cli/hook/wait";
import { report } from "@/cli/output/report";
import { stateLabel } from "@/cli/output/run-text";
import { note, oneLine, print } from "@/cli/output/terminal";
import { signedText } from "@/cli/output/work-text";
import type { Client } from "@/client";
import type { Checkout } from "@/client/evidence/checkout";
import { hasEnded, outcomeOf, type Run } from "@/client/index";
import { findCheckout } from "@/client/signing/find-checkout";
import { workResult } from "@/client/signing/result";
import { loopbackOffProxy } from "@/local/loopback";
import type { WorkView } from "@/server/features/work/wire";

/** Not "countersign", which the user may have set up with a key of wider reach. */
const SERVER = "countersign_work";
const TOKEN_VARIABLE = "COUNTERSIGN_WORK_TOKEN";
const LAST_VERDICT_SECONDS = 600;

type Handover = { url: string; token: string; prompt: string; extra: string[]; folder: string };
type Launch = { args: string[]; env?: Record<string, string> };

/** Neither gets a flag that touches its permissions, and neither gets the token as an argument. */
const AGENTS = {
  claude: {
    family: "anthropic",
    launch({ url, token, prompt, extra, folder }: Handover): Launch {
      const file = join(folder, "mcp.json");
      const server = { type: "http", url, headers: { Authorization: `Bearer ${token}` } };
      writeFileSync(file, JSON.stringify({ mcpServers: { [SERVER]: server } }), { mode: 0o600 });
      // The prompt goes first, since --mcp-config takes every word after it.
      return { args: [prompt, "--mcp-config", file, ...extra] };
    },
  },
  codex: {
    family: "openai",
    launch({ url, token, prompt, extra }: Handover): Launch {
      const server = `mcp_servers.${SERVER}={url=${JSON.stringify(url)},bearer_token_env_var="${TOKEN_VARIABLE}"}`;
      // Its shared background server would not have this process's environment.
      const mode = process.stdin.isTTY && process.stdout.isTTY ? "--no-daemon" : "exec";
      return { args: [mode, prompt, "--config", server, ...extra], env: { [TOKEN_VARIABLE]: token } };
    },
  },
};

function requireApproval(run: Run): void {
  if (run.approved_revision === null || outcomeOf(run) !== "approved")
    throw new Error(
      `This run has no standing approval (${stateLabel(run)}), so nothing was handed over. ${run.url}`,
    );
  if (run.scope !== "plan" && hasEnded(run))
    throw new Error("This run is completed. Nothing is left to build.");
  if (run.builtin === "all")
    throw new Error(
      "The built-in builders are building this run. For your own agent, use countersign run --hand-over.",
    );
}

/** Ids and numbers only. The plan is another agent's text, and travels over MCP. */
function promptFor(run: Run): string {
  const finish =
    run.scope === "plan"
      ? "Call get_run again before any step that cannot be undone, and stop if the approval is gone. This run takes no report."
      : "You are its root trace: call get_trace. If you delegate, state your model as each child's author. Call heartbeat during long work. Finish with submit_task_report, with evidence for each completion criterion, then call wait and follow `next` until the run is completed. Stop building if `next` says so.";
  return `Carry out the approved plan of Countersign run ${run.id} in this folder, using the tools of the MCP server ${SERVER}. Read the goal and people's notes with get_run, and the plan with get_plan (revision ${run.approved_revision}). Follow that text and no other. ${finish}`;
}

export async function work(
  id: string,
  extra: string[],
  { agent }: { agent: keyof typeof AGENTS },
): Promise<number> {
  const client = connect();
  const run = await client.getRun(id);
  requireApproval(run);
  const program = await which(agent, { nothrow: true });
  if (!program) throw new Error(`There is no ${agent} on the PATH. Install it, or choose the other agent.`);
  const token = await client.getToken(run.root_trace_id);

  note(`Handing revision ${run.approved_revision} of “${oneLine(run.title)}” to ${agent}.`);
  if (run.scope === "plan") note("This run ended at its plan, so the result will not be validated.");
  else if (run.author.family !== AGENTS[agent].family)
    note(`The validator is chosen against the plan's author, so it may be of ${agent}'s own family.`);

  const checkout = run.scope === "plan" ? undefined : await findCheckout(process.cwd(), client.connection());
  const isObserved = typeof checkout === "object";
  if (isObserved) await client.startWork(id);
  else if (checkout && run.checkout)
    throw new Error(`This run is signed only on its checkout's evidence. ${checkout}`);
  else if (checkout) note(`${checkout} The result will be validated on the agent's report alone.`);
  const agentEnded = new AbortController();
  const collecting = isObserved && collectAtEachReport(client, id, agentEnded.signal);

  const folder = mkdtempSync(join(tmpdir(), "countersign-work-"));
  // Ctrl+C reaches the agent too, and is the agent's to deal with.
  const ignore = () => {};
  process.on("SIGINT", ignore);
  try {
    const url = `${client.connection().url}/api/mcp`;
    const { args, env } = AGENTS[agent].launch({ url, token, prompt: promptFor(run), extra, folder });
    const { failed, exitCode, signal } = await execa(program, args, {
      env: { ...loopbackOffProxy(process.env, [url]), ...env },
      stdio: "inherit",
      reject: false,
    });
    if (failed) note(`${agent} ended with ${signal ?? `exit code ${exitCode}`}.`);
    if (run.scope === "plan") return failed ? 2 : 0;
  } finally {
    agentEnded.abort();
    process.off("SIGINT", ignore);
    rmSync(folder, { recursive: true, force: true });
  }

  await collecting;
  return reportHandover(client, id, isObserved ? checkout : undefined);
}

async function reportHandover(client: Client, id: string, checkout: Checkout | undefined): Promise<number> {
  const isJudging = ({ run }: WorkView) => run.waiting_on === "model";
  const work = await waitWhile(client.waitForWork, await client.getWork(id), LAST_VERDICT_SECONDS, isJudging);
  const { run, signature, needs_person } = work;
  if (signature) {
    const result = checkout && (await workResult(client, checkout, work));
    const isShort = result && result.unsigned_files.length + result.revoked_files.length > 0;
    print(`${signedText(work, signature, result)}\n${run.url}`, isShort ? "yellow" : "green");
    return isShort ? 3 : 0;
  }
  if (hasEnded(run)) return report(await client.resultFor(run));
  const next = checkout ? `To have the work judged as it is: countersign finish ${id}` : run.next;
  print(`The run is not completed. ${oneLine(needs_person ?? next)}\n${run.url}`, "yellow");
  return 3;
}
