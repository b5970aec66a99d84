/** What a hook gates: plans, also the work that follows one, or also every turn that changes files. */
export const GATES = ["plans", "work", "all"] as const;
export type GateMode = (typeof GATES)[number];

export type HookFlags = {
  gate: GateMode;
  auto?: boolean;
  timeout?: number;
  author?: string;
  attach?: boolean;
  open?: boolean;
  warn?: boolean;
  data?: string;
};

/** Both the hook's own entry and the command's help read this. */
export const HOOK_OPTIONS = {
  gate: { type: "string", value: "mode", help: "plans; work, which also signs what follows a plan; or all" },
  auto: { type: "boolean", help: "allow on a model's approval, and deny whatever is not reviewed" },
  timeout: {
    type: "string",
    value: "seconds",
    help: "how long to wait (default: just under the agent's own limit)",
  },
  author: { type: "string", value: "model", help: "the agent's model, where it is not its maker's" },
  attach: { type: "boolean", help: "send the tracked files that the plan cites" },
  open: { type: "boolean", help: "open the browser when a person is needed" },
  warn: {
    type: "boolean",
    help: "for events that hold no plan: if the hook cannot run, warn and block nothing",
  },
  data: { type: "string", value: "folder", help: "the data folder, in place of COUNTERSIGN_DATA" },
} as const;

/** Two weeks: a timer overflows at 24 days. */
export const MOST_SECONDS = 14 * 86_400;

export const isSeconds = (text: string) => /^\d+(\.\d+)?$/.test(text) && Number(text) <= MOST_SECONDS;
