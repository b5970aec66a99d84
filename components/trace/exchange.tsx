import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { IMMUTABLE, useTRPC } from "@/components/api/trpc";
import { SourceView } from "@/components/diff/views";
import { Button } from "@/components/ui/button";
import { CopyButton } from "@/components/ui/copy";
import { Dialog } from "@/components/ui/dialog";
import { Loaded } from "@/components/ui/states";
import { Segmented } from "@/components/ui/tabs";
import type { Exchange } from "@/server/protocol/run/records";

/** Opens what a validator was asked, and what it answered. */
export function PromptAndReply({ traceId, exchange }: { traceId: string; exchange: Exchange }) {
  const { transcript, reviewer } = exchange;
  const [part, setPart] = useState<string | null>(null);
  const query = useQuery(
    useTRPC().traces.transcript.queryOptions(
      { id: traceId, transcript },
      { ...IMMUTABLE, enabled: part !== null },
    ),
  );
  const texts = query.data ? [query.data.prompt, ...query.data.replies] : [];
  const labels = ["Prompt", "Raw reply", "Second reply"].slice(0, texts.length);
  const text = texts[Number(part)] ?? "";
  return (
    <>
      <Button size="sm" variant="ghost" className="text-accent" onClick={() => setPart("1")}>
        Prompt and reply
      </Button>
      {part !== null && (
        <Dialog
          title={`The exchange with ${reviewer}`}
          className="h-dvh md:max-w-4xl"
          onClose={() => setPart(null)}
        >
          <Loaded query={query}>
            {() => (
              <div className="flex shrink-0 flex-col gap-4">
                <div className="flex justify-between">
                  <Segmented
                    label="Part"
                    options={Object.fromEntries(labels.entries())}
                    value={part}
                    onChange={setPart}
                  />
                  <CopyButton label="Copy this text" text={text} />
                </div>
                <SourceView id={`validation:${transcript}:${part}`} content={text} />
              </div>
            )}
          </Loaded>
        </Dialog>
      )}
    </>
  );
}
