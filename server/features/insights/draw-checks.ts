import { createHmac } from "node:crypto";
import { v7 as uuid } from "uuid";
import type { Prisma } from "@/server/db/generated/client";
import type { App } from "@/server/engine/app";
import type { Event } from "@/server/protocol/events";
import type { Counted } from "./queries/tallies";

/** From 0 up to 100. Every replica draws alike, and no agent can tell which of its plans a person will see. */
function lotOf(secret: string, runId: string, round: number): number {
  const digest = createHmac("sha256", secret).update(`spot check ${runId} ${round}`).digest();
  return (digest.readUInt32BE() / 2 ** 32) * 100;
}

/** Draws the project's share of these new verdicts, and notes it in their tallies. An unclear reply is no opinion. */
export async function drawChecks(app: App, runs: (Counted & { events: Event[] })[]) {
  const checks: Prisma.SpotCheckCreateManyInput[] = [];
  for (const { run_id, project_id, tally, events } of runs) {
    for (const event of events) {
      if (event.type !== "verdict_given" || event.round.unclear || event.round.repeat_of) continue;
      const { round_index, revision, reviewer, verdict } = event.round;
      const { settings } = await app.access.project(project_id);
      if (lotOf(app.secret, run_id, round_index) >= settings.spot_check_percent) continue;
      const id = uuid({ msecs: Date.parse(event.at) });
      checks.push({ id, project_id, run_id, round_index, revision, reviewer, verdict });
      tally.drawn = true;
    }
  }
  return checks;
}
