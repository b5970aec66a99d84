import { Circle, CircleCheck } from "lucide-react";
import { Status } from "@/components/ui/badge";
import type { RunView } from "@/server/features/runs/wire";
import type { Phase, Scope } from "@/server/protocol/run/records";
import { runLook } from "./looks";

const NAMES: Record<Phase, string> = {
  intake: "Intake",
  clarify: "Clarify",
  plan: "Plan",
  review: "Review",
  build: "Build",
  done: "Done",
};

const PIPELINES: Record<Scope, Phase[]> = {
  plan: ["plan", "review", "done"],
  tasks: ["build", "done"],
  full: ["plan", "review", "build", "done"],
};

export function Stages({ run }: { run: RunView }) {
  // An anchor that is the request itself took no clarifying.
  const clarifies = run.request && (run.builtin || run.anchor?.objective !== run.request);
  const phases: Phase[] = [...(clarifies ? (["intake", "clarify"] as const) : []), ...PIPELINES[run.scope]];
  const at = phases.indexOf(run.phase);
  const ahead = { tone: "neutral", icon: Circle } as const;
  const passed = { tone: "success", icon: CircleCheck } as const;
  return (
    <ol aria-label="Stages" className="flex flex-wrap items-center gap-y-1 text-xs">
      {phases.map((phase, index) => (
        <li
          key={phase}
          aria-current={index === at ? "step" : undefined}
          className="flex items-center text-muted aria-[current]:font-medium aria-[current]:text-ink max-md:not-aria-[current]:sr-only md:not-first:before:mx-2 md:not-first:before:w-4 md:not-first:before:border-line-strong md:not-first:before:border-t lg:not-first:before:w-8"
        >
          <Status {...(index === at ? runLook(run) : index < at ? passed : ahead)} label={NAMES[phase]} />
        </li>
      ))}
    </ol>
  );
}
