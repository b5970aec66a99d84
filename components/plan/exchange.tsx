import { useQuery } from "@tanstack/react-query";
import { History, ShieldCheck, ShieldQuestionMark } from "lucide-react";
import prettyMs from "pretty-ms";
import { type ReactNode, useState } from "react";
import { IMMUTABLE, useTRPC } from "@/components/api/trpc";
import { SourceView } from "@/components/diff/views";
import { OtherRunLink } from "@/components/run/other-run-link";
import { Badge, StatusBadge, type StatusLook } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { CopyButton } from "@/components/ui/copy";
import { Dialog } from "@/components/ui/dialog";
import { Facts } from "@/components/ui/layout";
import { Loaded } from "@/components/ui/states";
import { Segmented } from "@/components/ui/tabs";
import type { Exchange, Round } from "@/server/protocol/run/records";
import { plural } from "@/server/protocol/text";

const INDEPENDENCE: Record<Round["independence"], StatusLook> = {
  verified: { tone: "neutral", icon: ShieldCheck, label: "Another family" },
  not_verified: { tone: "warning", icon: ShieldQuestionMark, label: "Independence not verified" },
  same_family: { tone: "warning", icon: ShieldQuestionMark, label: "Same family as the author" },
};

const ROW = "flex flex-wrap items-center gap-x-2 gap-y-1";
const LINK = { size: "sm", variant: "ghost", className: "text-accent max-md:-ml-2" } as const;

/** What a plan's reviewer could see. */
function sawText({ saw }: Exchange): string {
  const extras = [
    ...saw.attachments,
    ...(saw.conventions ? ["the project's conventions"] : []),
    ...(saw.workspace ? [`the repository at ${saw.workspace}`] : []),
  ];
  return extras.length > 0 ? `Saw the plan, ${extras.join(", ")}` : "Saw the plan, and no files";
}

type Props = {
  exchange: Exchange & Partial<Pick<Round, "independence" | "unclear" | "repeat_of">>;
  /** A validation is about a trace, and a round about the run. */
  about: { run: string } | { trace: string };
  /** Badges that go first. */
  children?: ReactNode;
};

/** Which model answered, what it cost, and the way to its prompt and reply. */
export function ExchangeFacts({ exchange, about, children }: Props) {
  const [open, setOpen] = useState(false);
  const { input, output, estimated } = exchange.tokens;
  if (exchange.repeat_of)
    return (
      <div className={ROW}>
        <Badge icon={History}>Repeated verdict</Badge>
        <span className="text-muted text-xs">
          {exchange.model} refused this same text before, and was not asked again.
        </span>
        <OtherRunLink id={exchange.repeat_of.run_id} look={LINK}>
          See that review
        </OtherRunLink>
      </div>
    );
  return (
    <div className={ROW}>
      {children}
      {exchange.independence && <StatusBadge {...INDEPENDENCE[exchange.independence]} />}
      {exchange.unclear && <Badge tone="warning">Unclear reply, counted as a refusal</Badge>}
      <Facts>
        <span title={exchange.reviewer}>{exchange.model}</span>
        {"run" in about && <span>{sawText(exchange)}</span>}
        <span>{`${estimated ? "about " : ""}${plural(input + output, "token")}`}</span>
        <span>{prettyMs(exchange.duration_ms)}</span>
      </Facts>
      <Button {...LINK} onClick={() => setOpen(true)}>
        Prompt and reply
      </Button>
      {open && (
        <Dialog
          title={`The exchange with ${exchange.reviewer}`}
          className="h-dvh md:max-w-4xl"
          onClose={() => setOpen(false)}
        >
          <Transcript exchange={exchange} about={about} />
        </Dialog>
      )}
    </div>
  );
}

const PARTS = ["Prompt", "Raw reply", "Second reply"];

function Transcript({ exchange: { transcript }, about }: Props) {
  const { runs, traces } = useTRPC();
  const query = useQuery(
    "run" in about
      ? runs.transcript.queryOptions({ id: about.run, transcript }, IMMUTABLE)
      : traces.transcript.queryOptions({ id: about.trace, transcript }, IMMUTABLE),
  );
  const [part, setPart] = useState("1");
  return (
    <Loaded query={query}>
      {({ prompt, replies }) => {
        const texts = [prompt, ...replies];
        const text = texts[Number(part)] ?? "";
        return (
          <div className="flex shrink-0 flex-col gap-4">
            <div className="flex justify-between">
              <Segmented
                label="Part"
                options={Object.fromEntries(PARTS.slice(0, texts.length).entries())}
                value={part}
                onChange={setPart}
              />
              <CopyButton label="Copy this text" text={text} />
            </div>
            <SourceView id={`${transcript}:${part}`} content={text} />
          </div>
        );
      }}
    </Loaded>
  );
}
