import type { ExportFormat, Progress } from "@/local/operator";
import { VERSION } from "@/local/package-root";
import type { Reader } from "@/server/db/backend";
import { unpack } from "@/server/db/packing";
import type { Ctx } from "@/server/engine/calls/caller";
import { Download } from "@/server/engine/calls/download";
import { openRun } from "@/server/engine/open-run";
import { readLog, readRows } from "@/server/engine/store/read-rows";
import { isUuid } from "@/server/protocol/ids";
import { RequestError } from "@/server/protocol/request-error";
import { markdownRecord } from "./markdown-record";
import { type HeadRow, readHead } from "./queries/run-rows";
import { inChunks, seal } from "./sealed-lines";

export const EXPORT = { format: "countersign-run", version: 1 } as const;

const FILES = {
  jsonl: { extension: "jsonl", type: "application/x-ndjson" },
  markdown: { extension: "md", type: "text/markdown" },
};

/** Events and bodies never change, so the log up to the head's sequence is consistent while the run goes on. */
async function* jsonLines(db: Reader, id: string, { sequence }: HeadRow): AsyncGenerator<string> {
  yield JSON.stringify({ ...EXPORT, countersign: VERSION, run_id: id, events: sequence });
  for await (const row of readLog(db, id, sequence)) {
    yield `{"hash":"${row.hash.toString("hex")}","event":${row.data}}`;
  }
  for await (const { hash, content } of readRows(db, "bodies", id)) {
    yield `{"hash":"${hash.toString("hex")}","body":${unpack(content)}}`;
  }
}

async function requireHead(db: Reader, id: string): Promise<HeadRow> {
  const head = isUuid(id) && (await readHead(db, id)).head;
  if (!head) throw new RequestError("not_found", "There is no such run. Check the id.");
  return head;
}

/** The file's text, in chunks that are read as they are asked for. */
export async function exportRun(db: Reader, id: string, format: ExportFormat, progress?: Progress) {
  const head = await requireHead(db, id);
  async function* lines() {
    let done = 0;
    for await (const line of format === "jsonl" ? jsonLines(db, id, head) : markdownRecord(db, id, head)) {
      progress?.({ what: "lines written", done: ++done });
      yield line;
    }
    // A purge meanwhile would have left a part that looks whole.
    await requireHead(db, id);
  }
  return format === "jsonl" ? seal(lines()) : inChunks(lines());
}

export async function downloadRun(ctx: Ctx, { id, format }: { id: string; format: ExportFormat }) {
  await openRun(ctx, id);
  const { extension, type } = FILES[format];
  const url = `${ctx.app.url}/api/v1/runs/${id}/export?format=${format}`;
  return new Download({ name: `run-${id}.${extension}`, type, url }, await exportRun(ctx.app.db, id, format));
}
