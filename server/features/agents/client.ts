import type { App } from "@/server/engine/app";
import type { TokenHolder } from "@/server/engine/calls/caller";
import { requestErrorOf } from "@/server/engine/calls/errors";
import type { RequestContext } from "@/server/engine/calls/procedure";
import type { Tool } from "@/server/features/tools/define-tool";
import { agentRouter } from "@/server/features/tools/procedures";
import { TOOLS } from "@/server/features/tools/tools";
import type { RequestError } from "@/server/protocol/request-error";

type ToolNamed<Name> = Extract<(typeof TOOLS)[number], { name: Name }>;
type ToolName = (typeof TOOLS)[number]["name"];
type ToolArgs<Name extends ToolName> = Parameters<ToolNamed<Name>["call"]>[1];

/** A built-in agent's only way to change a run: the public procedures and tools, with one trace's token. */
export class AgentClient {
  constructor(
    private readonly app: App,
    private readonly caller: TokenHolder,
    private readonly idempotencyKey?: string,
  ) {}

  /** The procedures, such as `api.runs.get({ id })`. Pass what they throw to `asRequestError`. */
  get api() {
    return agentRouter.createCaller(this.request);
  }

  get request(): RequestContext {
    return { app: this.app, caller: this.caller, idempotencyKey: this.idempotencyKey };
  }

  asChild(trace: number): AgentClient {
    return new AgentClient(this.app, { ...this.caller, trace });
  }

  /** Its call takes effect once, however often it is made. */
  once(idempotencyKey: string): AgentClient {
    return new AgentClient(this.app, this.caller, idempotencyKey);
  }

  callTool<Name extends ToolName>(name: Name, args: ToolArgs<Name>) {
    const [tool] = toolsNamed([name]) as [Tool];
    return tool.call(this.request, args) as ReturnType<ToolNamed<Name>["call"]>;
  }
}

export function toolsNamed(names: ToolName[]): Tool[] {
  return TOOLS.filter(({ name }) => names.includes(name));
}

/** The error as a value. A fault of the server's own is thrown on, so that the job is tried again. */
export function asRequestError(thrown: unknown): RequestError {
  const error = requestErrorOf(thrown);
  if (error.code === "unavailable") throw error;
  return error;
}
