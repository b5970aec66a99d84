import type { App } from "@/server/services/context";
import type { Job } from "@/server/store/queue";

export async function sendAlarm(app: App, job: Job<"alarm">): Promise<void> {
  await app.queue.finish(job);
}
