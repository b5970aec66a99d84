import type { Database } from "@/server/db/database";
import type { Delivery } from "@/server/db/generated/client";
import { deliveryView } from "@/server/features/escalation/channels/deliveries";
import type { OutcomeDelivery } from "@/server/features/escalation/wire/channels";

const MOST = 20;
const FAILURE_DAYS = 7;

/**
 * What a channel's outcomes have for an `alarm_id`, by which deliveries are indexed. Failures are filed apart, so
 * that any number of later successes neither hides them nor makes them slower to find.
 */
export function listsOf(projectId: string, channelId: string) {
  return { sent: `outcomes ${projectId} ${channelId}`, failed: `failed outcomes ${projectId} ${channelId}` };
}

/** A channel's newest deliveries of outcomes, with its recent failures, newest first. */
export async function outcomeDeliveries(
  db: Database,
  projectId: string,
  channelId: string,
): Promise<OutcomeDelivery[]> {
  const { sent, failed } = listsOf(projectId, channelId);
  const rows = await db.query<Delivery & Pick<OutcomeDelivery, "occasion" | "state">>({
    text: `(SELECT * FROM deliveries WHERE alarm_id = $1 ORDER BY created_at DESC LIMIT ${MOST}) UNION ALL
      (SELECT * FROM deliveries WHERE alarm_id = $2 AND created_at > now() - interval '${FAILURE_DAYS} days'
        ORDER BY created_at DESC LIMIT ${MOST})
      ORDER BY created_at DESC`,
    values: [sent, failed],
  });
  return rows.map(deliveryView);
}
