import { ACKNOWLEDGED, ACKNOWLEDGED_WITHIN, count, countersOf } from "@/server/features/insights/wire/counts";
import type { Event } from "@/server/protocol/events";
import type { Verdict } from "@/server/protocol/review/reply";
import { cellIndex, countsAt, type Tally } from "./tally";

// Acknowledgements and spot checks change no run, so they are not events.

export type Alarm = {
  sequence: number;
  /** It joined an alarm that had gone out already. */
  joined: boolean;
  opened_at: Date;
  acknowledged_at: Date | null;
  closed_at: Date | null;
};

/** Counts the alarms that a person has taken, by acknowledging or by deciding. `events` were just counted. */
export function countAlarms(tally: Tally, alarms: Alarm[], events: Event[]): void {
  const untaken = alarms.filter(({ joined, opened_at, acknowledged_at, closed_at }) => {
    if (joined) return false;
    const closing = closed_at ? events.filter(({ at }) => at === closed_at.toISOString()) : [];
    const takenAt =
      acknowledged_at ?? (closing.some(({ actor }) => actor.kind === "person") ? closed_at : null);
    if (!takenAt) return closing.length === 0;
    const ms = Math.max(takenAt.getTime() - opened_at.getTime(), 0);
    count(tally.own, ACKNOWLEDGED.find((band) => ms <= ACKNOWLEDGED_WITHIN[band] * 60_000) ?? "ack_later");
    count(tally.own, "ack_ms", ms);
    return false;
  });
  tally.alarms = untaken.length > 0 ? untaken.map(({ sequence }) => sequence) : undefined;
}

export type AnsweredCheck = { reviewer: string; verdict: Verdict; answer: Verdict };

/** `checks` are all of the run's answered ones. */
export function countChecks(tally: Tally, checks: AnsweredCheck[]): void {
  for (const { counts } of tally.cells) for (const counter of countersOf("checks")) delete counts[counter];
  for (const { reviewer, verdict, answer } of checks) {
    const of = verdict === "approve" ? "approvals" : "refusals";
    count(countsAt(tally, cellIndex(tally, reviewer)), `${of}_${answer === verdict ? "upheld" : "doubted"}`);
    tally.own.decided = 1;
  }
}
