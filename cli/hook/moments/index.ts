import type { AgentName } from "@/cli/hook/agent";
import type { JsonObject } from "@/server/protocol/text";
import { claudeMoment } from "./claude";
import { codexMoment } from "./codex";
import { copilotMoment } from "./copilot";
import { geminiMoment } from "./gemini";
import type { Moment } from "./moment";

/** Undefined for an event that is none of the gate's business. Throws where the event cannot be understood. */
export const MOMENTS: Record<AgentName, (event: JsonObject) => Moment | undefined> = {
  claude: claudeMoment,
  codex: codexMoment,
  gemini: geminiMoment,
  copilot: copilotMoment,
};
