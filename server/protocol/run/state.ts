import type { Actor } from "@/server/protocol/actor";
import type { Policy, ProjectSettings } from "@/server/protocol/settings";
import type { Work } from "@/server/protocol/work/records";
import type * as record from "./records";

/** Why a person is needed. The inbox holds one item for each, named by its sequence. */
export type Attention<Reason = record.ItemReason> = {
  reason: Reason;
  detail: string;
  alarm: boolean;
  sequence: number;
  since: string;
  /** The person it is for, where it does not go to the first in the chain. */
  to: string | null;
};

/** How a request is being turned into an anchor. */
export type Clarification = {
  rounds: { questions: record.BodyRef; count: number; answers: record.BodyRef | null; by: Actor | null }[];
  /** The clarifier has had its last word. */
  finished: boolean;
  proposal: record.BodyRef | null;
};

export const UNCLARIFIED: Clarification = { rounds: [], finished: false, proposal: null };

/** The run's head: small, and all that most commands need. */
export type Run = record.RunOrigin & {
  phase: record.Phase;
  status: record.RunStatus;
  /** `cause` is what first parked it, which passing it on to someone else does not change. */
  parked: { reason: record.ParkedReason; cause: record.ParkedReason } | null;
  attention: Attention | null;
  /** The run in which a person refused the current revision's text. */
  refused_in?: string;
  clarification?: Clarification;
  work?: Work;
  /** The sequence of the review request whose answer still counts. */
  ticket: number | null;
  version: number;
  sequence: number;
  created_at: string;
  updated_at: string;
  revision: number;
  /** `run_id` is the run in which it was given, where that is another. */
  approval: { revision: number; by: Actor; run_id?: string } | null;
  rounds_spent: number;
  original_cap: number;
  repeats: number;
  supersessions: number;
  tokens_spent: number;
  /** How far people have raised each bound besides the round cap. */
  extra: Partial<Record<record.RunBound, number>>;
  end_reason: string | null;
  /** The sequence at which the current build began. */
  build_since: number;
  trace_count: number;
  tree: { root_waits_on: record.WaitingOn; needs_person: boolean };
  /** When something last happened, other than noticing silence. */
  quiet_since: string;
  stall: Attention | null;
  /** Where this is a copy of another run's record: that run, and how it stood. */
  imported: { id: string; status: record.RunStatus } | null;
};

/** The plan's history, kept apart from the head so that building never rewrites it. */
export type PlanHistory = {
  revisions: record.Revision[];
  rounds: record.Round[];
  late_verdicts: record.LateVerdict[];
  findings: record.Finding[];
  decisions: record.Decision[];
};

export const NO_PLAN: PlanHistory = {
  revisions: [],
  rounds: [],
  late_verdicts: [],
  findings: [],
  decisions: [],
};

/** The state before a run's first event. */
export const EMPTY_RUN: Run = {
  id: "",
  project_id: "",
  scope: "plan",
  title: "",
  external_id: null,
  generation: 0,
  repository: null,
  author: { name: null, model: null, family: null },
  anchor: null,
  request: null,
  max_review_rounds: 0,
  person_required: false,
  phase: "intake",
  status: "active",
  parked: null,
  attention: null,
  ticket: null,
  version: 0,
  sequence: 0,
  created_at: "",
  updated_at: "",
  revision: 0,
  approval: null,
  rounds_spent: 0,
  original_cap: 0,
  repeats: 0,
  supersessions: 0,
  tokens_spent: 0,
  extra: {},
  end_reason: null,
  build_since: 1,
  trace_count: 1,
  tree: { root_waits_on: "agent", needs_person: false },
  quiet_since: "",
  stall: null,
  imported: null,
};

export function hasEnded(run: Pick<Run, "status">): boolean {
  return run.status !== "active" && run.status !== "parked";
}

/** Also in a run that was stopped while it was being built: nobody has refused that plan. */
export function hasApprovedPlan(run: Pick<Run, "revision" | "phase" | "status" | "imported">): boolean {
  const isPastReview = run.phase === "build" || run.phase === "done";
  return run.revision > 0 && isPastReview && run.status !== "failed" && !run.imported;
}

export function isClarifying(run: Run): boolean {
  return run.phase === "intake" || run.phase === "clarify";
}

export function isPlanning(run: Run): boolean {
  return run.phase === "plan" || run.phase === "review";
}

export function waitingOn(run: Run): record.WaitingOn {
  if (hasEnded(run)) return "nobody";
  if (run.attention) return "person";
  return run.ticket === null ? run.tree.root_waits_on : "model";
}

export function policyOf(run: Run, settings: ProjectSettings): Policy {
  return settings.policy === "model" && run.person_required ? "model_then_person" : settings.policy;
}

export function budgetOf(run: Run, settings: ProjectSettings): number {
  return settings.token_budget + (run.extra.budget ?? 0);
}

export function openFindings(plan: PlanHistory): record.Finding[] {
  return plan.findings.filter((finding) => finding.status === "open");
}

export function isRefused(revision: record.Revision | undefined): boolean {
  return revision !== undefined && revision.refused_in_version !== null;
}

export function isRefusedByModelAlone(
  { decisions }: PlanHistory,
  revision: record.Revision | undefined,
): boolean {
  const sentBack = (made: record.Decision) =>
    made.decision === "request_changes" && made.revision === revision?.revision;
  return isRefused(revision) && !decisions.some(sentBack);
}

/** How a finding from before a round stood after it. Null if it is not from before, or was closed by then. */
export function standingAfter(finding: record.Finding, round: record.Round): "open" | "resolved" | null {
  // What people write has no round, and counts as later than the rounds on its revision.
  const isEarlier = ({ round_index, revision }: Pick<record.Finding, "round_index" | "revision">) =>
    round_index === null ? revision < round.revision : round_index < round.round_index;
  if (!isEarlier(finding)) return null;
  const closing = finding.history.find(({ kind }) => kind === "resolved" || kind === "waived");
  if (closing && isEarlier(closing)) return null;
  return closing?.round_index === round.round_index ? "resolved" : "open";
}

/** A model has approved the current revision, and nobody has refused it since. */
export function modelApproves(run: Run, plan: PlanHistory): boolean {
  const round = plan.rounds.at(-1);
  return round?.revision === run.revision && round.verdict === "approve" && !isRefused(plan.revisions.at(-1));
}
