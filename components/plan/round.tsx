import { useQuery } from "@tanstack/react-query";
import { ShieldCheck, ShieldQuestionMark } from "lucide-react";
import prettyMs from "pretty-ms";
import { useState } from "react";
import { IMMUTABLE, useTRPC } from "@/components/api/trpc";
import { SourceView } from "@/components/diff/views";
import { Badge, StatusBadge, type StatusLook } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { CopyButton } from "@/components/ui/copy";
import { Dialog } from "@/components/ui/dialog";
import { Facts } from "@/components/ui/layout";
import { Loaded } from "@/components/ui/states";
import { Segmented } from "@/components/ui/tabs";
import type { Exchange, Round } from "@/server/protocol/run/records";
import { plural } from "@/server/protocol/text";
import { useBench } from "./context";

const INDEPENDENCE: Record<Round["independence"], StatusLook> = {
  verified: { tone: "neutral", icon: ShieldCheck, label: "Another family" },
  not_verified: { tone: "warning", icon: ShieldQuestionMark, label: "Independence not verified" },
  same_family: { tone: "warning", icon: ShieldQuestionMark, label: "Same family as the author" },
};

function sawText({ saw }: Exchange): string {
  const extras = [
    ...saw.attachments,
    ...(saw.conventions ? ["the project's conventions"] : []),
    ...(saw.workspace ? [`the repository at ${saw.workspace}`] : []),
  ];
  return extras.length > 0 ? `Saw the plan, ${extras.join(", ")}` : "Saw the plan, and no files";
}

/** Who answered, what it could see, what it cost, and the exchange itself. */
export function RoundFacts({
  round,
}: {
  round: Exchange & Partial<Pick<Round, "independence" | "unclear">>;
}) {
  const [open, setOpen] = useState(false);
  const { input, output, estimated } = round.tokens;
  return (
    <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
      {round.independence && <StatusBadge {...INDEPENDENCE[round.independence]} />}
      {round.unclear && <Badge tone="warning">Unclear reply, counted as a refusal</Badge>}
      <Facts>
        <span title={round.reviewer}>{round.model}</span>
        <span>{sawText(round)}</span>
        <span>{`${estimated ? "about " : ""}${plural(input + output, "token")}`}</span>
        <span>{prettyMs(round.duration_ms)}</span>
      </Facts>
      <Button size="sm" variant="ghost" className="text-accent max-md:-ml-2" onClick={() => setOpen(true)}>
        Prompt and reply
      </Button>
      {open && <TranscriptDialog exchange={round} onClose={() => setOpen(false)} />}
    </div>
  );
}

function TranscriptDialog({ exchange, onClose }: { exchange: Exchange; onClose: () => void }) {
  const { transcript } = exchange;
  const query = useQuery(
    useTRPC().runs.transcript.queryOptions({ id: useBench().run.id, transcript }, IMMUTABLE),
  );
  const [part, setPart] = useState("reply 0");
  return (
    <Dialog title={`The exchange with ${exchange.reviewer}`} onClose={onClose} className="h-dvh md:max-w-4xl">
      <Loaded query={query}>
        {({ prompt, replies }) => {
          const labels = replies.map((_, index) => [
            `reply ${index}`,
            replies.length > 1 ? `Raw reply ${index + 1}` : "Raw reply",
          ]);
          const text = part === "prompt" ? prompt : (replies[Number(part.split(" ")[1])] ?? "");
          return (
            <>
              <div className="flex justify-between">
                <Segmented
                  label="Part"
                  options={{ prompt: "Prompt", ...Object.fromEntries(labels) }}
                  value={part}
                  onChange={setPart}
                />
                <CopyButton label="Copy this text" text={text} />
              </div>
              <div className="shrink-0">
                <SourceView id={`${transcript}:${part}`} content={text} />
              </div>
            </>
          );
        }}
      </Loaded>
    </Dialog>
  );
}
