import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Variables } from "@/local/data-folder";
import { REVIEW_SOCKET } from "@/local/review-mark";

/** A socket's whole path takes about 100 bytes at most. */
const LONGEST_FOLDER = 60;

/** Gives `work` the variable by which a hook knows our reviewer, and which holds only until `work` ends. */
export async function withReviewSocket<Result>(work: (mark: Variables) => Promise<Result>): Promise<Result> {
  const parent = Buffer.byteLength(tmpdir()) > LONGEST_FOLDER ? "/tmp" : tmpdir();
  const folder = await mkdtemp(join(parent, "cs-"));
  const path = join(folder, REVIEW_SOCKET);
  const server = createServer((connection) => connection.destroy());
  try {
    await once(server.listen(path), "listening");
    return await work({ COUNTERSIGN_REVIEW_SOCKET: path });
  } finally {
    server.close();
    await rm(folder, { recursive: true, force: true });
  }
}
