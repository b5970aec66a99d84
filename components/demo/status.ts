// What the demo's server and its bar say to each other.

/** The demo marks its pages with this Server-Timing entry. No other server sends it. */
export const DEMO_MARK = "countersign-demo";
export const DEMO_PATH = "/api/demo";

export const MILESTONES = ["caught", "revised", "replanned", "rewound"] as const;
export type Milestone = (typeof MILESTONES)[number];
export type Place = "approved" | "alarm" | "tree" | Milestone;

export type DemoOrder =
  | { action: "pause" | "step" | "reset" }
  | { action: "play"; until?: Milestone }
  | { action: "reach"; until: Milestone };

export type DemoStatus = {
  /** Changes with each reset. */
  stage: string;
  /** `ready` until it is first played. */
  state: "ready" | "playing" | "paused" | "finished";
  /** The builders' last step, in words. */
  said: string;
  /** The address of each place that the story has reached. */
  places: Partial<Record<Place, string>>;
};
