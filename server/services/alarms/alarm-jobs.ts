import type { Run } from "@/server/protocol/run/state";
import type { NewItem } from "@/server/store/inbox";
import type { NewJob } from "@/server/store/queue";

export function alarmJobs(_run: Run, _opened: NewItem[]): NewJob[] {
  return [];
}
