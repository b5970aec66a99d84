import type { Readable } from "node:stream";
import { v7 as uuid } from "uuid";
import type { Progress } from "@/local/operator";
import { parseJson } from "@/server/engine/calls/parse-json";
import { commit, insertBodies, NO_FOLLOW_UPS } from "@/server/engine/store/commit";
import { insertEvents, type Link, rowsOf } from "@/server/engine/store/events";
import { nothingStored } from "@/server/engine/store/runs";
import { insertContextItems, upsertTraces } from "@/server/engine/store/trace-rows";
import { SYSTEM } from "@/server/protocol/actor";
import { EVENT_VERSION, type Event } from "@/server/protocol/events";
import { evolve } from "@/server/protocol/evolve";
import { LIMITS } from "@/server/protocol/limits";
import { EMPTY_RUN } from "@/server/protocol/run/state";
import { isJsonObject } from "@/server/protocol/text";
import { Batch, inBatches } from "./batch";
import { ImportCheck } from "./check-import";
import { EXPORT } from "./export-run";
import type { LiveAccess } from "./operator/live-access";
import { discardStaged, readProjects, stage } from "./queries/write-rows";
import { BadFile, refusingBadFile, requireFormat, unseal } from "./sealed-lines";

const LONGEST_LINE = 4 * LIMITS.requestBytes;
/** A line wraps what a request once held, and a rewind's event may list a whole tree. */
const LINE_LIMITS = { depth: LIMITS.jsonDepth + 8, values: 10_000_000 };

function readLine(text: string) {
  try {
    const line = parseJson(text, LINE_LIMITS);
    if (isJsonObject(line)) return line;
  } catch {
    // The same refusal covers both.
  }
  throw new BadFile(
    "it is cut off, damaged or of another kind (a line is not a JSON object within the limits)",
  );
}

async function chooseProject(db: LiveAccess, named: string | undefined): Promise<string> {
  const projects = await readProjects(db);
  const found = named ? projects.filter(({ id, name }) => id === named || name === named) : projects;
  if (found[0] && found.length === 1) return found[0].id;
  const choices = projects.map(({ id, name }) => `${name} (${id})`).join(", ");
  throw new Error(`Name one project with --project. There are: ${choices}.`);
}

/** Writes the file's events and bodies under the new id, where nothing shows them yet. */
async function stageFile(
  db: LiveAccess,
  id: string,
  file: Readable,
  progress: Progress,
): Promise<ImportCheck> {
  const check = new ImportCheck();
  const events = new Batch<Link>((links) => stage(db, id, (sql) => insertEvents(sql, rowsOf(links))));
  const bodies = new Batch<[string, Buffer]>((rows) => stage(db, id, (sql) => insertBodies(sql, rows)));
  let done = 0;
  for await (const text of unseal(file, LONGEST_LINE)) {
    const line = readLine(text);
    if (done === 0) requireFormat(line, EXPORT.format, EXPORT.version, "a run's export as JSON Lines");
    else if ("event" in line) {
      const data = check.event(line.event, line.hash);
      await events.add({ sequence: check.state.run.sequence, hash: check.hash, data }, data.length);
    } else {
      // The log goes in first, since that is how `verify` finds what a crash left of an import.
      await events.flush();
      const ref = typeof line.hash === "string" ? line.hash : "";
      await bodies.add([ref, check.body(line.body, ref)], text.length);
    }
    progress({ what: "lines read", done: ++done });
  }
  check.finish();
  await events.flush();
  await bodies.flush();
  return check;
}

/** Makes a read-only copy under a new id. It opens no inbox item, starts no job and approves nothing. */
export async function importRun(
  db: LiveAccess,
  file: Readable,
  project: string | undefined,
  progress: Progress,
) {
  const id = uuid();
  const project_id = await chooseProject(db, project);
  try {
    const { state, hash } = await refusingBadFile(() => stageFile(db, id, file, progress));
    const at = new Date();
    const sequence = state.run.sequence + 1;
    const event: Event = {
      v: EVENT_VERSION,
      sequence,
      at: at.toISOString(),
      actor: SYSTEM,
      type: "run_imported",
      id,
      project_id,
    };
    const after = evolve(state, event);
    await inBatches(after.traces.values(), (traces) => stage(db, id, (sql) => upsertTraces(sql, traces)));
    await inBatches(after.contexts.values(), (items) =>
      stage(db, id, (sql) => insertContextItems(sql, items)),
    );

    const detail = `imported a copy of run ${state.run.id}`;
    const entry = {
      project_id,
      at,
      actor_id: null,
      actor_name: "The operator",
      action: event.type,
      target: id,
      detail,
    };
    const before = { ...nothingStored(), hash, state: { ...after, run: EMPTY_RUN } };
    const stored = await commit(db, { ...NO_FOLLOW_UPS, before, after, events: [event], audit: [entry] });
    if (!stored) throw new Error("The run could not be written. Try again.");
    await db.announce({ run_id: id, project_id, sequence, inbox: false, traces: null });
    return { id };
  } catch (error) {
    // If this fails too, `verify --rebuild` clears up.
    await discardStaged(db, id).catch(() => undefined);
    throw error;
  }
}
