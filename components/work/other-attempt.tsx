import { useCommands } from "@/components/shell/commands";
import { Button } from "@/components/ui/button";
import { Select } from "@/components/ui/input";
import { Notice } from "@/components/ui/notice";
import type { AttemptReading } from "./reading";

type Props = { reading: AttemptReading; onShow?: () => void };

/** Replaces the decision buttons while the attempt on screen is not the latest. */
export function OtherAttemptNotice({ reading: { behind, shown, latest = 0, show }, onShow }: Props) {
  const label = `Show attempt ${latest}`;
  const run = () => {
    show(latest);
    onShow?.();
    document.querySelector("[data-work]")?.scrollIntoView();
  };
  useCommands("Decide", [{ label, keys: ".", run }]);
  return (
    <Notice
      role={behind ? "alert" : undefined}
      tone={behind ? "accent" : "neutral"}
      title={behind ? `Attempt ${latest} arrived while you read.` : "This is an earlier attempt."}
      className="py-1.5 pr-1.5"
      action={
        <Button variant={behind ? "primary" : "secondary"} keys="." className="max-md:w-full" onClick={run}>
          {label}
        </Button>
      }
    >
      The evidence on screen is that of attempt {shown}.
    </Notice>
  );
}

type SelectProps = { reading: AttemptReading; noteOf?: (attempt: number) => string };

export function AttemptSelect({ reading: { attempts, shown, show }, noteOf }: SelectProps) {
  if (attempts.length < 2) return null;
  return (
    <Select
      aria-label="Attempt"
      className="max-md:w-full"
      value={shown}
      onChange={(event) => show(Number(event.target.value))}
      options={attempts.map((attempt) => [
        attempt,
        `Attempt ${attempt}${noteOf ? `: ${noteOf(attempt)}` : ""}`,
      ])}
    />
  );
}
