import { isDeepStrictEqual } from "node:util";
import type { z } from "zod";
import { CHAIN_START, nextLink } from "@/server/engine/store/events";
import { sha256 } from "@/server/protocol/digest";
import { bodiesOfEvent, EVENT_SCHEMAS, type Event } from "@/server/protocol/events";
import { evolve } from "@/server/protocol/evolve";
import { describeIssues, issuesOf } from "@/server/protocol/fields";
import { ROOT } from "@/server/protocol/ids";
import { LIMITS } from "@/server/protocol/limits";
import { initialState, type State } from "@/server/protocol/state";
import { isJsonObject } from "@/server/protocol/text";
import { bodiesOfProgress } from "@/server/protocol/trace/events";
import type { Trace } from "@/server/protocol/trace/state";
import { workOf } from "@/server/protocol/work/state";
import { BODY_SCHEMAS, BodyLedger } from "./body-ledger";
import { BadFile } from "./sealed-lines";

/** Far above what the rules let a run reach, and low enough that every page can still show it. */
const IMPORT_LIMITS = {
  depth: 256,
  questionRounds: 10,
  planEntries: 10_000,
  traceEntries: 20_000,
  rowBytes: LIMITS.requestBytes,
  /** Bodies are kept once, so a small file could name one many times over. */
  bytesShownTogether: 4 * LIMITS.requestBytes,
};

function insist(condition: unknown, fault: string): asserts condition {
  if (!condition) throw new BadFile(fault);
}

/** It must also be in the very form that the schema gives: nothing unknown in it, and nothing left to a default. */
function requireExactly(schema: z.ZodType, value: unknown, what: string): void {
  const { data, error } = schema.safeParse(value);
  if (error) throw new BadFile(`${what} is not valid (${describeIssues(issuesOf(error)).slice(0, 500)})`);
  insist(isDeepStrictEqual(data, value), `${what} is not in the form that Countersign writes`);
}

function historyLength(trace: Trace): number {
  const { timeline, reviews, report, report_history, brief_history, replans, given_refs } = trace;
  const lists = [timeline, reviews, report?.validations, report_history, brief_history, replans, given_refs];
  return lists.reduce((sum, list) => sum + (list?.length ?? 0), 0);
}

/** Replays a run from a file that anyone may have written, and throws at whatever could break a list or a page. */
export class ImportCheck {
  state: State = initialState();
  hash = CHAIN_START;
  private readonly ledger = new BodyLedger();
  /** Bodies that one answer may hold together. */
  private readonly drafts: string[][] = [];

  /** Returns the event as it is stored. */
  event(value: unknown, hash: unknown): string {
    const sequence = this.state.run.sequence + 1;
    const what = `event ${sequence}`;
    const schema = isJsonObject(value) && EVENT_SCHEMAS.get(value.type);
    insist(schema, `${what} is of a kind that this version does not know`);
    requireExactly(schema, value, what);
    const event = value as Event;
    const data = JSON.stringify(event);
    this.hash = nextLink(this.hash, data);
    insist(hash === this.hash.toString("hex"), `it was altered: the hash chain breaks at ${what}`);
    insist(event.sequence === sequence && this.ledger.sizes.size === 0, `${what} is out of order`);
    insist(this.canFollow(event), `${what} cannot follow the events before it`);
    try {
      this.state = evolve(this.state, event);
    } catch {
      throw new BadFile(`${what} names a trace that does not exist`);
    }
    insist(this.isWithinBounds(event), `at ${what} the run is larger than a run can be`);

    const bodies = bodiesOfEvent(event);
    this.ledger.want(bodies);
    if (event.type === "plan_submitted") this.drafts.push(bodies.map(([, ref]) => ref));
    return data;
  }

  /** Returns the body as it is stored. */
  body(value: unknown, ref: string): Buffer {
    const content = Buffer.from(JSON.stringify(value) ?? "");
    insist(sha256(content) === ref, "it was altered: a body differs from its hash");
    for (const kind of this.ledger.kindsOf(ref))
      requireExactly(BODY_SCHEMAS[kind], value, `the ${kind} ${ref}`);
    this.ledger.found(ref, value, content.length);
    return content;
  }

  finish(): void {
    const { run, plan, traces } = this.state;
    insist(run.sequence > 0, "it holds no events");
    const [missing] = this.ledger.missing();
    insist(missing === undefined, "it lacks a body that its events name");
    const counts = [run.tokens_spent, run.max_review_rounds, run.rounds_spent, ...Object.values(run.extra)];
    insist(counts.every(Number.isSafeInteger), "its counts are larger than a run's can be");

    const isSmall = (row: unknown) => JSON.stringify(row).length <= IMPORT_LIMITS.rowBytes;
    const canShow = (refs: string[]) =>
      refs.reduce((sum, ref) => sum + (this.ledger.sizes.get(ref) ?? 0), 0) <=
      IMPORT_LIMITS.bytesShownTogether;
    const fitsAPage = (trace: Trace) =>
      isSmall(trace) && canShow(bodiesOfProgress(trace).map(([, ref]) => ref));
    insist(
      JSON.stringify(run).length <= LIMITS.documentBytes &&
        isSmall(plan) &&
        [...this.drafts, ...this.ledger.prompts(), workOf(run).directions.map(({ body }) => body)].every(
          canShow,
        ) &&
        [...traces.values()].every(fitsAPage),
      "part of it is too large to show",
    );
  }

  /** What the pages take for granted: things are numbered in order, and what is named exists. */
  private canFollow(event: Event): boolean {
    const { run, traces, contexts } = this.state;
    if ((event.type === "run_created") !== (run.sequence === 0)) return false;
    if ("trace" in event && event.trace !== ROOT && !traces.has(event.trace)) return false;
    const isRevision = (revision: number) => revision >= 1 && revision <= run.revision;
    switch (event.type) {
      case "questions_asked":
        return (
          event.round === (run.clarification?.rounds.length ?? 0) + 1 &&
          event.round <= IMPORT_LIMITS.questionRounds
        );
      case "plan_submitted":
        return event.revision === run.revision + 1;
      case "plan_approved":
        return isRevision(event.revision);
      case "approval_carried":
        return isRevision(run.revision);
      case "verdict_given":
        return isRevision(event.round.revision);
      case "verdict_late":
        return isRevision(event.late.revision);
      case "children_delegated":
        return (
          traces.has(ROOT) && event.children.every(({ number }, index) => number === run.trace_count + index)
        );
      case "context_stored":
        return !contexts.has(event.item.ref_id);
      default:
        return true;
    }
  }

  /** Each event copies these lists, so without a bound a replay could take quadratic time. */
  private isWithinBounds(event: Event): boolean {
    const { run, plan, traces } = this.state;
    if (!("trace" in event)) {
      const notes = plan.findings.reduce((sum, { history }) => sum + history.length / 10, 0);
      const { directions, attempts, waivers, item_waivers, revocations } = workOf(run);
      const lists = [...Object.values(plan), directions, attempts, waivers, item_waivers, revocations];
      return lists.reduce((sum, list) => sum + list.length, notes) <= IMPORT_LIMITS.planEntries;
    }
    const others =
      "numbers" in event ? event.numbers : "works" in event ? event.works.map(({ number }) => number) : [];
    const parent = traces.get(event.trace)?.path.slice(-1) ?? [];
    return [event.trace, ...parent, ...others].every((number) => {
      const trace = traces.get(number);
      return (
        !trace ||
        (trace.path.length <= IMPORT_LIMITS.depth && historyLength(trace) <= IMPORT_LIMITS.traceEntries)
      );
    });
  }
}
