import { LRUCache } from "lru-cache";
import type { Command, Subject } from "@/server/protocol/command";
import { fingerprintOf, fingerprintOfSurroundings, refusalKey } from "@/server/protocol/run/fingerprint";
import { NOTHING_RECALLED, type Recalled } from "@/server/protocol/run/recalled";
import type { BodyRef, Draft } from "@/server/protocol/run/records";
import { refusalChanges, refusalsAt } from "@/server/protocol/run/refusals";
import { isRefused } from "@/server/protocol/run/state";
import type { State } from "@/server/protocol/state";
import type { Plan } from "@/server/protocol/text";
import type { Evidence } from "@/server/protocol/work/evidence";
import { workRefusalChanges } from "@/server/protocol/work/refusals";
import type { App } from "./app";
import type { NewBodies } from "./store/bodies";
import { refusedFiles } from "./store/file-changes";
import { loadRefusals, type RefusalWrites } from "./store/refusals";
import { recallWorkRefusals, workRefusalKeys } from "./work-refusals";

/** Where texts come from: the run's stored bodies, those that a command brings, and what a reviewer is told. */
export type TextSources = { app: App; fresh?: NewBodies; conventions: string };
type Origin = Subject["run"];

const ofBodies = new LRUCache<BodyRef, string>({ max: 5000 });
const ofConventions = new LRUCache<string, string>({ max: 32, memoMethod: fingerprintOf });

async function fingerprintOfBody({ app, fresh }: TextSources, run: Origin, ref: BodyRef): Promise<string> {
  const known = ofBodies.get(ref);
  if (known) return known;
  const brought = fresh?.contents.get(ref);
  const fingerprint = fingerprintOf(
    brought ? JSON.parse(String(brought)) : await app.bodies.read<Plan>(run.id, ref),
  );
  ofBodies.set(ref, fingerprint);
  return fingerprint;
}

/** The keys under which a person's refusal of this draft is kept, and a model's. */
export async function refusalKeys(texts: TextSources, run: Origin, draft: Draft) {
  const read = (ref: BodyRef) => fingerprintOfBody(texts, run, ref);
  const text = await read(draft.body);
  const surroundings = fingerprintOfSurroundings({
    anchor: run.anchor && (await read(run.anchor)),
    directions: await Promise.all((run.work?.directions ?? []).map(({ body }) => read(body))),
    conventions: ofConventions.memo(texts.conventions),
    attachments: await Promise.all(
      draft.attachments.map(async ({ name, body }) => ({ name, content: await read(body) })),
    ),
  });
  return { person: refusalKey(run.project_id, text), model: refusalKey(run.project_id, text, surroundings) };
}

/**
 * What stands against the text that a command is about. Most texts were never refused, so a guess assumes that and
 * reads nothing: the commit's guard checks whatever is `absent`.
 */
export async function recall(texts: TextSources, state: State, command: Command | null, guessed: boolean) {
  const subject = command?.subject?.(state);
  if (subject?.work) return recallWorkRefusals(texts.app, subject.run, subject.work, guessed);
  if (!subject?.draft) return { recalled: null, absent: [] };
  const { run, draft } = subject;
  const keys = await refusalKeys(texts, run, draft);
  const wanted = subject.onlyByPeople ? [keys.person] : Object.values(keys);
  const standing = guessed ? null : await loadRefusals(texts.app.db, wanted);

  const recalled: Recalled = { ...NOTHING_RECALLED, same_text: [] };
  for (const by of ["person", "model"] as const) {
    const found = standing?.get(keys[by]);
    if (found) Object.assign(recalled, refusalsAt(found.run, found.plan, { by, position: found.position }));
  }
  const text = await fingerprintOfBody(texts, run, draft.body);
  for (const { body } of state.plan.revisions.filter(isRefused)) {
    if ((await fingerprintOfBody(texts, run, body)) === text) recalled.same_text.push(body);
  }
  return { recalled, absent: wanted.filter((key) => !standing?.has(key)) };
}

/** The refusals that a command makes and lifts. */
export async function refusalWrites(texts: TextSources, before: State, after: State, absent: string[]) {
  const writes: RefusalWrites = { absent, made: [], lifted: [], files: [] };
  for (const { effect, by, revision, position, at } of refusalChanges(before.plan, after.plan)) {
    const key = (await refusalKeys(texts, after.run, revision))[by];
    if (effect === "make") writes.made.push({ key, position, at });
    else writes.lifted.push(key);
  }
  for (const { effect, by, attempt } of workRefusalChanges(before.run, after.run)) {
    const key = workRefusalKeys(after.run.project_id, attempt)[by];
    if (effect === "make") writes.made.push({ key, position: attempt.attempt, at: after.run.updated_at });
    else writes.lifted.push(key);
    if (effect === "make" && by === "person") {
      const evidence = await texts.app.bodies.read<Evidence>(after.run.id, attempt.evidence);
      writes.files = refusedFiles(after.run.project_id, attempt.attempt, evidence);
    }
  }
  return writes;
}
