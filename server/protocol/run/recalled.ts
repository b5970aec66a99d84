import type { PersonRef } from "@/server/protocol/actor";
import type { RecalledWork } from "@/server/protocol/work/recalled";
import type { BodyRef, Decision, Finding, Round } from "./records";

export type PersonRefusal = { run_id: string; decision: Decision; owners: PersonRef[] };

export type ModelRefusal = { run_id: string; round: Round; findings: Finding[] };

/** What stands against one text. A model's counts only where the reviewer would see the same beside it. */
export type Refusals = { person: PersonRefusal | null; model: ModelRefusal | null };

/** What a command is told about the text that it may put before a reviewer. */
export type Recalled = Refusals & {
  /** The run's own revisions that differ from it in white space at most. */
  same_text: BodyRef[];
  work?: RecalledWork;
};

export const NOTHING_RECALLED: Recalled = { person: null, model: null, same_text: [] };
