import { Paperclip } from "lucide-react";
import prettyBytes from "pretty-bytes";
import { SourceView } from "@/components/diff/views";
import { reveal } from "@/components/document/reveal";
import { Button } from "@/components/ui/button";
import { Loaded } from "@/components/ui/states";
import type { Revision } from "@/server/protocol/run/records";
import { useRevision, useView, useWorkbench } from "./context";

export function FilesTab({ record }: { record: Revision }) {
  const { run } = useWorkbench();
  const [view, setView] = useView();
  const revision = useRevision(run.id, record.revision);
  const chosen = record.attachments[view.file ?? 0] ? (view.file ?? 0) : 0;
  return (
    <div className="flex @3xl:flex-row flex-col @3xl:items-start gap-4 p-4 md:px-6">
      <nav aria-label="Attachments" className="@3xl:sticky top-4 flex @3xl:w-60 shrink-0 flex-col gap-0.5">
        <p className="mb-1 px-2 text-muted text-xs">Sent with revision {record.revision}</p>
        {record.attachments.map(({ name, bytes }, index) => (
          <Button
            // biome-ignore lint/suspicious/noArrayIndexKey: two attachments may share a name.
            key={index}
            variant="ghost"
            icon={Paperclip}
            title={name}
            aria-pressed={index === chosen}
            className="px-2 font-normal"
            onClick={() => setView({ file: index })}
          >
            <span className="flex-1 truncate text-left">{reveal(name)}</span>
            <span className="text-muted text-xs">{prettyBytes(bytes)}</span>
          </Button>
        ))}
      </nav>
      <div className="min-w-0 flex-1">
        <Loaded query={revision}>
          {({ attachments }) => (
            <SourceView
              id={`file:${record.attachments[chosen]?.body}`}
              content={attachments[chosen]?.content ?? ""}
            />
          )}
        </Loaded>
      </div>
    </div>
  );
}
