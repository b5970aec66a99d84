import type { z } from "zod";
import type { RootTaskAnchor } from "@/server/protocol/fields";
import type { ReviewReply } from "@/server/protocol/review/reply";
import type { Rebuttal } from "@/server/protocol/run/inputs";

/** One revision, and what the scripted reviewer says of it. */
export type Round = { plan: string; rebuttals?: Rebuttal[]; review: ReviewReply };

export type PlanStory = {
  title: string;
  anchor: z.input<typeof RootTaskAnchor>;
  rounds: [Round, ...Round[]];
  /** What the planner offers when a person asks for another round. */
  compromise?: string;
};

/** A criterion and the evidence for it. With an objection, the validator finds that the evidence falls short. */
export type Check = [criterion: string, evidence: string, objection?: string];

export type Task = {
  objective: string;
  /** The report's summary. */
  result: string;
  checks: Check[];
  children?: Task[];
  /** The parent's answer to a failed validation. */
  revision?: { reason: string; task: Task };
  /** The task cannot be done, so its parent plans again. */
  deadEnd?: { reason: string; note: string; instead: Task[] };
  /** What it delegates at first, until a person rewinds it. */
  wrongTurn?: { reason: string; children: Task[] };
  /** More work, which it suggests and its parent takes up. */
  suggests?: { reason: string; task: Task };
};

export function task(objective: string, result: string, ...checks: Check[]): Task {
  return { objective, result, checks };
}

/** The task and all that can follow from it. */
export function everyTask(top: Task): Task[] {
  const { children = [], revision, deadEnd, wrongTurn, suggests } = top;
  const others = [children, revision?.task, deadEnd?.instead, wrongTurn?.children, suggests?.task];
  return [top, ...others.flatMap((other) => other ?? []).flatMap(everyTask)];
}
