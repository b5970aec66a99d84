import type { Entry, Failure, Note, SubAgentBase } from "./log";
import type { Launch, Names, Sighting } from "./sighting";

/** All that is known of one sub-agent. Positions are those of entries in the log. */
export type SubAgent = {
  key: string;
  agent?: string;
  launch?: Launch & { at: number };
  title?: string;
  /** Undefined for the main agent, and null for one that is not known yet. */
  parent?: SubAgent | null;
  since: number;
  /** `stopped`: its hook is at work, or has left its report for later. */
  state: "launched" | "running" | "stopped" | "let_go";
  /** Where it last stopped, with its message. The message is null if it was gone with none. */
  end?: { position: number; message: string | null; turn?: string; tree?: string };
  /** Its last end has reached the server, and is decided. */
  settled?: boolean;
  /** It can no longer be sent back. */
  returned?: boolean;
  base?: SubAgentBase;
  trace?: string;
  owned: string[];
  /** Its parent has yet to be told. */
  failure?: Failure;
};

export type ToolUse = { user: SubAgent | null | undefined; paths: string[]; position: number };

/** `named` has the sub-agent that each entry is about, by the entry's id. */
export type Roster = { all: SubAgent[]; tools: ToolUse[]; named: Map<string, SubAgent> };

/** What the log comes to, whatever the order of its sightings and however often each came. */
export function readRoster(entries: Entry[]): Roster {
  const byId = new Map<string | undefined, SubAgent>();
  const callers = new Map<SubAgent, string | undefined>();
  const named = new Map<string, SubAgent>();
  const all = () => [...callers.keys()];
  const known = (id: string | undefined) => (id === undefined ? undefined : byId.get(id));

  function identify({ call, agent, name, by, title }: Names, position: number): SubAgent | undefined {
    const key = call ?? agent;
    if (key === undefined) return;
    const unpaired = agent && name ? all().find((one) => one.launch?.name === name && !one.agent) : undefined;
    const found = known(call) ??
      known(agent) ??
      unpaired ?? { key, title, since: position, state: "launched", owned: [] };
    if (!callers.has(found)) callers.set(found, by);
    found.agent ??= agent;
    found.since = Math.min(found.since, position);
    for (const id of [call, agent]) if (id) byId.set(id, found);
    return found;
  }

  // Calls first, then what pairs an agent with one, so that an early word from the agent does not count it twice.
  const rankOf = ({ step, call, name }: Entry & Names) => (step === "launch" ? 0 : call || name ? 1 : 2);
  for (const [position, entry] of [...entries.entries()].sort(
    (left, right) => rankOf(left[1]) - rankOf(right[1]),
  )) {
    if (entry.step === "tool" || entry.step === "prompt") continue;
    const found = "key" in entry ? undefined : identify(entry, position);
    if (found) named.set(entry.id, found);
    if (found && entry.step === "launch") found.launch ??= entry;
  }
  const agentOf = (id: string | undefined) => (id === undefined ? undefined : (known(id) ?? null));
  for (const [one, by] of callers) one.parent = agentOf(by);

  const tools: ToolUse[] = [];
  for (const [position, entry] of entries.entries()) {
    const waitedFor = all().filter(
      ({ launch, returned, since }) => launch?.unseen && !returned && since < position,
    );
    if (entry.step === "tool") tools.push({ user: agentOf(entry.by), paths: entry.paths, position });
    // The user has interrupted whatever the main agent was waiting for.
    else if (entry.step === "prompt")
      for (const one of waitedFor) apply(one, { step: "return", ended: true }, position);
    else {
      const one = "key" in entry ? known(entry.key) : (named.get(entry.id) ?? soleMatch(waitedFor, entry));
      if (!one) continue;
      named.set(entry.id, one);
      apply(one, entry, position);
    }
  }
  return { all: all(), tools, named };
}

/** For an event with no id. Of several that run side by side, only the prompt tells which has come back. */
function soleMatch(waitedFor: SubAgent[], { name }: Names): SubAgent | undefined {
  return waitedFor.length === 1
    ? waitedFor[0]
    : waitedFor.find(({ launch }) => name && launch?.name === name);
}

function apply(one: SubAgent, entry: Sighting | Note, position: number): void {
  const end = (message: string | null, turn?: string) =>
    Object.assign(one, { state: "stopped", end: { position, message, turn }, settled: false });
  switch (entry.step) {
    case "start":
      // The start of a turn that has stopped already is only late.
      if (!entry.turn || entry.turn !== one.end?.turn) one.state = "running";
      return;
    case "stop":
      end(entry.message, entry.turn);
      return;
    case "return":
      if (!entry.ended) return;
      one.returned = true;
      if (!one.end || one.state === "running") end(entry.message ?? null);
      return;
    case "based":
      if (!one.base || (entry.base.worktree && !one.base.worktree)) one.base = entry.base;
      return;
    case "traced":
      one.trace ??= entry.trace;
      return;
    case "observed":
      if (one.end) one.end.tree ??= entry.tree;
      one.owned = [...new Set([...one.owned, ...entry.paths])];
      return;
    case "sent_back":
      one.state = "running";
      return;
    case "let_go":
      Object.assign(one, { state: "let_go", settled: !entry.undecided, failure: entry.failure });
      return;
    case "told":
      one.failure = undefined;
  }
}
