import { PenLine } from "lucide-react";
import { useEffect, useState } from "react";
import { useWorkbench } from "@/components/plan/context";
import { useHasRole } from "@/components/shell/session";
import { Button } from "@/components/ui/button";
import { CopyableCommand } from "@/components/ui/copy";
import { Notice } from "@/components/ui/notice";
import type { RunView } from "@/server/features/runs/wire";
import { AnchorForm } from "./anchor-form";
import { QuestionsForm } from "./questions";

/** What the clarifier needs of a person, or what the built-in agents do meanwhile. */
export function NextStep() {
  const { run, reading } = useWorkbench();
  const mayAnswer = useHasRole(run.project_id, "reviewer");
  const [skipped, setSkipped] = useState(false);
  const round = run.questions.at(-1);
  const reason = run.attention?.reason;
  // The clarifier's changes are all in view here, and there is no plan yet that a decision could miss.
  const onlyClarified =
    run.revision === 0 && run.status === "active" && run.decisions.length === reading.seen.decisions;
  useEffect(() => {
    if (reading.behind && onlyClarified) reading.catchUp();
  }, [reading, onlyClarified]);

  if (reason === "anchor_proposed" || (reason === "questions_asked" && skipped)) return <AnchorForm />;
  if (reason === "questions_asked" && round && mayAnswer) {
    return (
      <div className="flex flex-col gap-2">
        <QuestionsForm key={round.round} {...round} />
        <Button
          variant="ghost"
          icon={PenLine}
          className="md:-ml-3 md:self-start"
          onClick={() => setSkipped(true)}
        >
          Write the goal myself
        </Button>
      </div>
    );
  }
  if (!run.builtin || run.waiting_on !== "agent" || run.phase === "build") return null;
  return (
    <Notice tone="accent" role="status">
      {run.phase === "plan" ? "The planner is writing the plan." : "The clarifier is reading the request."}
    </Notice>
  );
}

/** For a run that leaves its building to a person's own coding agent. */
export function HandOver({ run }: { run: RunView }) {
  if (run.builtin !== "planning" || run.phase !== "build" || run.status !== "active") return null;
  return (
    <div className="flex flex-col gap-1.5">
      <p>
        The plan is approved. To build it, run this in your repository (or use <code>codex</code>):
      </p>
      <CopyableCommand text={`countersign work ${run.id} --agent claude`} />
    </div>
  );
}
