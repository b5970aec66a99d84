import type { ReviewReply } from "@/server/protocol/review/reply";
import type * as record from "./records";
import type { LateVerdict, RunBound, RunOrigin } from "./state";

export type Draft = Pick<record.Revision, "digest" | "format" | "bytes" | "body" | "attachments">;
export type NewFinding = Pick<record.Finding, "severity" | "title" | "detail" | "quote" | "origin">;

export type RunEvent =
  | { type: "run_created"; run: RunOrigin }
  | { type: "questions_asked"; round: number; questions: record.BodyRef; count: number }
  | { type: "questions_answered"; round: number; answers: record.BodyRef }
  | { type: "anchor_proposed"; anchor: record.BodyRef | null }
  | { type: "anchor_confirmed"; anchor: record.BodyRef }
  | { type: "plan_submitted"; revision: number; draft: Draft; rebuttals: { id: string; text: string }[] }
  | { type: "plan_repeated"; revision: number }
  | { type: "refusal_recalled"; run_id: string }
  | { type: "review_requested" }
  | { type: "person_requested"; reason: record.PersonReason; detail: string }
  | {
      type: "verdict_given";
      round: Omit<record.Round, "created_at">;
      findings: NewFinding[];
      earlier: ReviewReply["earlier"];
    }
  | { type: "verdict_late"; late: Omit<LateVerdict, "created_at"> }
  | { type: "agent_stepped"; role: record.AgentRole; model: string; tokens: number }
  | { type: "tokens_spent"; tokens: number }
  | { type: "decision_made"; decision: Omit<record.Decision, "by" | "created_at">; findings: NewFinding[] }
  | { type: "findings_waived"; ids: string[]; reason: string }
  | { type: "plan_approved"; revision: number }
  | { type: "plan_sent_back" }
  | { type: "bound_raised"; bound: RunBound; by: number }
  | { type: "run_parked"; reason: record.ParkedReason; detail: string; to: string | null }
  | { type: "run_resumed" }
  | { type: "agent_silent"; reason: "stalled"; detail: string; alarm: boolean }
  | { type: "agent_heard" }
  | { type: "run_imported"; id: string; project_id: string }
  | { type: "run_ended"; status: "completed" | "failed" | "stopped"; reason: string | null };
