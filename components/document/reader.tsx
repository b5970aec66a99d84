import { Download } from "lucide-react";
import { type ReactNode, useState } from "react";
import { sourceOf } from "@/components/diff/source-of";
import { SourceView } from "@/components/diff/views";
import { Button } from "@/components/ui/button";
import { CopyButton } from "@/components/ui/copy";
import { downloadText } from "@/components/ui/download";
import { Loaded } from "@/components/ui/states";
import { Segmented } from "@/components/ui/tabs";
import type { Plan } from "@/server/protocol/text";
import { useBackground } from "./background";
import { DocumentView } from "./document-view";
import { fileName } from "./file-name";

type Props = {
  /** What its agent called it. */
  name: string;
  /** Its digest. */
  version: string;
  content: Plan;
  /** A log or a program, which is no Markdown. */
  plain?: boolean;
  /** Goes before the controls. */
  children?: ReactNode;
};

/** A document that an agent stored: rendered or as source, to copy or download. */
export function DocumentReader({ name, version, content, plain, children }: Props) {
  const [mode, setMode] = useState(plain ? "source" : "rendered");
  const id = `document:${typeof content}:${version}`;
  const prepared = useBackground([id], mode === "rendered" ? (tasks) => tasks.prepare(content) : undefined);
  const save = () => {
    const [text, extension] =
      typeof content === "string"
        ? ([content, plain ? "txt" : "md"] as const)
        : ([sourceOf(content), "json"] as const);
    downloadText([text], "application/octet-stream", fileName(name, extension));
  };
  return (
    <div className="@container">
      <div className="flex flex-wrap items-center gap-2 px-4 md:px-6">
        {children}
        <div className="flex flex-auto justify-end gap-2">
          <Segmented
            label="View"
            options={{ rendered: "Rendered", source: "Source" }}
            value={mode}
            onChange={setMode}
            className="@max-xl:mr-auto"
          />
          <CopyButton label="Copy the document" text={() => sourceOf(content)} />
          <Button icon={Download} onClick={save}>
            Download
          </Button>
        </div>
      </div>
      {mode === "source" ? (
        <div className="p-4 pt-3 md:px-6">
          <SourceView id={id} content={content} />
        </div>
      ) : (
        <Loaded query={prepared}>{(document) => <DocumentView document={document} pins={[]} />}</Loaded>
      )}
    </div>
  );
}
