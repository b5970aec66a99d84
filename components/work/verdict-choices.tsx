import { Signature, Undo2 } from "lucide-react";
import { useWorkbench } from "@/components/plan/context";
import { useCommands } from "@/components/shell/commands";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import type { WorkReading } from "./reading";
import type { ChosenVerdict } from "./verdict-dialog";

const LOOKS = {
  passed: { id: "sign", icon: Signature, keys: "a" },
  failed: { id: "send_back", icon: Undo2, keys: "b" },
};

/** For the decision bar. Nobody decides on evidence that has not reached their screen. */
export function verdictChoices(
  { work, evidence: query }: WorkReading,
  choose: (chosen: ChosenVerdict) => void,
) {
  const evidence = query.isPlaceholderData ? undefined : query.data;
  return (work?.allowed_verdicts ?? []).map((option) => ({
    ...LOOKS[option.outcome],
    ...option,
    disabled: !evidence,
    run: () => work && evidence && choose({ option, work, evidence }),
  }));
}

/** Replaces the decision buttons while the attempt on screen is not the latest. */
export function OtherAttemptNotice({ latest }: { latest: number }) {
  const { run, reading, workReading } = useWorkbench();
  const { behind, shown } = workReading;
  const label = `Show attempt ${latest}`;
  const show = () => {
    workReading.show(latest);
    // An attempt that parks or resumes the run is one piece of news, not two.
    if (run.revision === reading.seen.revision && run.decisions.length === reading.seen.decisions)
      reading.catchUp();
    document.querySelector("[data-work]")?.scrollIntoView();
  };
  useCommands("Decide", [{ label, keys: ".", run: show }]);
  return (
    <Notice
      role={behind ? "alert" : undefined}
      tone={behind ? "accent" : "neutral"}
      title={behind ? `Attempt ${latest} arrived while you read.` : "This is an earlier attempt."}
      className="py-1.5 pr-1.5"
      action={
        <Button variant={behind ? "primary" : "secondary"} keys="." className="max-md:w-full" onClick={show}>
          {label}
        </Button>
      }
    >
      The evidence on screen is that of attempt {shown?.attempt}.
    </Notice>
  );
}
