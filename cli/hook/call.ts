import { isOursToStart, startBackgroundServer } from "@/cli/background";
import { showInBrowser } from "@/cli/browser";
import { type CallOptions, type Client, hasCode } from "@/client/index";
import { type Agent, type AgentName, type Author, type HookContext, WAITING } from "./agent";
import type { HookFlags } from "./flags";

/** One call of the hook. It fills in as the call goes on, so that a failure is answered with all that is known. */
export type Call = HookContext & {
  name: AgentName;
  agent: Agent;
  flags: HookFlags;
  deadline: number;
  client: Client;
  /** Names the planning that the plan belongs to. */
  identity?: string;
  link?: string;
  browser?: Promise<void>;
  serverUp?: Promise<boolean>;
};

export function authorOf({ agent, event, flags }: Call, since?: number): Author {
  const author = agent.author(event, since);
  return flags.author ? { name: author.name, model: flags.author } : author;
}

/** The hook's first call to the server, which starts that server where it is this machine's and is down. */
export async function firstCall<Answer>({ client }: Call, send: (options: CallOptions) => Promise<Answer>) {
  try {
    return await send({ retrySeconds: 0 });
  } catch (error) {
    if (hasCode(error, "unreachable", "no_key") && isOursToStart(client)) await startBackgroundServer(client);
    return send({ retrySeconds: 3 });
  }
}

/** The other agents show a fixed line of their own while a hook runs. */
export function showWaiting({ agent: { live } }: Call): void {
  live?.show(`${WAITING}. ${live.stopKey} stops the wait.`);
}

export function openForPerson(call: Call, url: string): void {
  if (call.flags.open) call.browser = showInBrowser(url).catch(() => {});
}
