import { log } from "@/server/log";
import { Refusal } from "@/server/protocol/refusal";
import { ProjectSettings } from "@/server/protocol/settings";
import type { JsonObject } from "@/server/protocol/text";
import type { App, TokenHolder } from "@/server/services/context";
import { describeAgents } from "./enlist";

type Request = { app: App; caller: TokenHolder; idempotencyKey: string | undefined };
export type Tool = {
  name: string;
  description: string;
  inputSchema: JsonObject;
  call(request: Request, args: unknown): Promise<JsonObject>;
};

/** The API as any agent meets it. It sits above the services, so the server hands it in. */
export type Api = {
  tools: Tool[];
  operations: { name: string; call(request: Request, input: unknown, signal: undefined): Promise<unknown> }[];
  refusalOf(error: unknown): Refusal;
};

const apis = new WeakMap<App, Api>();

export function startAgents(app: App, api: Api): void {
  apis.set(app, api);
  const { planner, cannot_build, warning } = describeAgents(app, ProjectSettings.parse({}));
  if (!planner) return;
  for (const notice of [cannot_build, warning]) if (notice) log.warn(`COUNTERSIGN_PLANNER: ${notice}`);
}

/** A built-in agent's only way to change a run: the public procedures, with one trace's token. */
export class AgentClient {
  private readonly api: Api;

  constructor(
    private readonly app: App,
    private readonly caller: TokenHolder,
  ) {
    const api = apis.get(app);
    if (!api) throw new Error("The built-in agents were not started.");
    this.api = api;
  }

  asChild(trace: number): AgentClient {
    return new AgentClient(this.app, { ...this.caller, trace });
  }

  tools(names: string[]): Tool[] {
    return this.api.tools.filter(({ name }) => names.includes(name));
  }

  async call<Answer>(name: string, input: JsonObject, idempotencyKey?: string): Promise<Answer> {
    const operation = this.api.operations.find((each) => each.name === name);
    if (!operation) throw new Error(`There is no procedure ${name}`);
    try {
      return (await operation.call(
        { app: this.app, caller: this.caller, idempotencyKey },
        input,
        undefined,
      )) as Answer;
    } catch (error) {
      throw this.api.refusalOf(error);
    }
  }

  use(name: string, args: JsonObject, idempotencyKey?: string): Promise<JsonObject> {
    const [tool] = this.tools([name]);
    if (!tool) throw new Error(`There is no tool ${name}`);
    return tool.call({ app: this.app, caller: this.caller, idempotencyKey }, args);
  }
}

/** The refusal as a value. A fault of the server's own is thrown on, so that the job is tried again. */
export function asRefusal(error: unknown): Refusal {
  if (error instanceof Refusal && error.code !== "unavailable") return error;
  throw error;
}
