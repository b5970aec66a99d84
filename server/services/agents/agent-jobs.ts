import type { Outcome } from "@/server/protocol/decide";
import type { State } from "@/server/protocol/state";
import type { Project } from "@/server/store/access";
import type { NewJob } from "@/server/store/queue";

export function agentJobs(_before: State, _outcome: Outcome, _project: Project): NewJob[] {
  return [];
}
