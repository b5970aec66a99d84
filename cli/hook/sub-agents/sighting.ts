/**
 * What one event tells of a sub-agent. No event tells it all: `call` is the tool call that started it, `agent` its
 * own id, and `name` whatever else two events share. `by` is the agent that made the call, unless that is the main one.
 */
export type Sighting =
  | Launch
  | ({ step: "start"; folder?: string; turn?: string } & Names)
  | ({ step: "stop"; message: string; turn?: string } & Names)
  /** A call has come back to the agent that made it. `ended`: the sub-agent is over. */
  | ({ step: "return"; ended?: boolean; message?: string } & Names)
  /** An agent is about to edit these files. With none, it runs a command, which may write any. */
  | { step: "tool"; by?: string; paths: string[]; background?: boolean };

export type Names = { call?: string; agent?: string; name?: string; by?: string; title?: string };

export type Launch = Names & {
  step: "launch";
  call: string;
  /** Missing where the coding agent hides it. */
  prompt?: string;
  type?: string;
  folder?: string;
  /** The call that started `by`, where that is known. */
  byCall?: string;
  /** It has no trace until a start is paired with it, since that pairing may fail. */
  needsStart?: boolean;
  /** Its parent waits for it, and no event tells of its tools or of its start. */
  unseen?: boolean;
};
