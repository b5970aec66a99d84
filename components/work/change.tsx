// biome-ignore-all lint/suspicious/noArrayIndexKey: the files of one attempt never move.
import { memo } from "react";
import { WhenNear } from "@/components/document/when-near";
import { Section } from "@/components/ui/layout";
import { Notice } from "@/components/ui/notice";
import { plural } from "@/server/protocol/text";
import type { Evidence } from "@/server/protocol/work/evidence";
import { FileView, heightOf } from "./file";
import { Observed } from "./parts";

const FILES_IN_GROUP = 50;

/** Every changed file. Groups of files, and then each diff, are made as the reader comes near. `id` is a cache key. */
export const Change = memo(function Change({ id, evidence }: { id: string; evidence: Evidence }) {
  const { files, files_left_out } = evidence;
  const groups = Array.from({ length: Math.ceil(files.length / FILES_IN_GROUP) }, (_, index) =>
    files.slice(index * FILES_IN_GROUP, (index + 1) * FILES_IN_GROUP),
  );
  return (
    <Section title="Changed files" count={files.length} action={<Observed />}>
      {files_left_out > 0 && (
        <Notice tone="warning" title={`${plural(files_left_out, "more file")} changed.`}>
          What is beyond the limit is not shown, and no signature covers it.
        </Notice>
      )}
      {files.length === 0 && <p className="text-muted">No file was changed.</p>}
      <div>
        {groups.map((group, at) => (
          <WhenNear key={at} now={at === 0} height={group.reduce((sum, file) => sum + heightOf(file), 0)}>
            {() =>
              group.map((file, index) => (
                <FileView key={index} id={`${id}:${at}:${index}`} file={file} now={at + index === 0} />
              ))
            }
          </WhenNear>
        ))}
      </div>
    </Section>
  );
});
