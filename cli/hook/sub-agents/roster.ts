import type { Entry, Note } from "./log";
import type { Names, Sighting } from "./sighting";
import type { Roster, SubAgent, ToolUse } from "./sub-agent";
import { ancestorsOf } from "./sub-agent";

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
      unpaired ?? { key, title, since: position, heard: 0, state: "launched", owned: [] };
    if (!callers.has(found)) callers.set(found, by);
    found.agent ??= agent;
    found.since = Math.min(found.since, position);
    for (const id of [call, agent]) if (id) byId.set(id, found);
    return found;
  }

  // A nested call may pair its parent.
  const withPairs = [...entries.entries()].flatMap(([position, entry]): [number, Entry][] =>
    entry.step === "launch" && entry.byCall
      ? [
          [position, entry],
          [position, { step: "return", call: entry.byCall, agent: entry.by, at: entry.at, id: "" }],
        ]
      : [[position, entry]],
  );
  // Calls first, then what pairs an agent with one, so that an early word from the agent does not count it twice.
  const rankOf = ({ step, call, name }: Entry & Names) => (step === "launch" ? 0 : call || name ? 1 : 2);
  for (const [position, entry] of withPairs.sort((left, right) => rankOf(left[1]) - rankOf(right[1]))) {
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
    if (entry.step === "tool") {
      const user = agentOf(entry.by);
      tools.push({ ...entry, user, position });
      for (const one of user ? [user, ...ancestorsOf(user)] : []) noteTool(one, entry.at);
    }
    // The user has interrupted whatever the main agent was waiting for.
    else if (entry.step === "prompt")
      for (const one of waitedFor) apply(one, { step: "return", ended: true }, position);
    else {
      const one = "key" in entry ? known(entry.key) : (named.get(entry.id) ?? soleMatch(waitedFor, entry));
      if (!one) continue;
      named.set(entry.id, one);
      one.heard = entry.at;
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

function noteTool(one: SubAgent, at: number): void {
  Object.assign(one, {
    heard: at,
    decidedAt: undefined,
    hasMoreWork: one.hasMoreWork || one.decidedAt !== undefined,
  });
}

function apply(one: SubAgent, entry: Sighting | Note, position: number): void {
  const end = (message: string | null, turn?: string) =>
    Object.assign(one, {
      state: "stopped",
      end: { position, message, turn, tree: one.decidedAt },
      settled: false,
    });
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
      if (!one.base || entry.base.worktree?.isOwn) one.base = entry.base;
      return;
    case "traced":
      // Its trace opens those above it again, and their reports must close them.
      if (!one.trace) for (const above of ancestorsOf(one)) above.settled = false;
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
      if (!entry.undecided) one.decidedAt = one.end?.tree ?? one.base?.tree;
      return;
    case "told":
      one.failure = undefined;
  }
}
