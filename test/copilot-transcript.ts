import { appendFileSync } from "node:fs";

/** Copilot CLI's transcript, with its own clock, so that no two entries share a time. */
export function copilotTranscript(path: string) {
  let now = Date.now();
  function add(type: string, data: object = {}, agentId?: string) {
    now = Math.max(now + 1, Date.now());
    const timestamp = new Date(now).toISOString();
    appendFileSync(path, `${JSON.stringify({ type, data, timestamp, agentId })}\n`);
    return timestamp;
  }
  return {
    add,
    model: "claude-sonnet-4.6",
    says(content: string, ...toolRequests: object[]) {
      add("assistant.turn_start");
      add("assistant.message", { model: this.model, content, toolRequests });
    },
    /** Gives the event its time. */
    fire: (event: object) => ({ ...event, timestamp: add("hook.start") }),
  };
}
