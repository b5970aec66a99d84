import { once } from "node:events";
import { createServer, type Socket } from "node:net";
import { type PGlite, protocol } from "@electric-sql/pglite";

/** Query, Sync and Flush: the messages after which a client waits for an answer. */
const ENDS_REQUEST = new Set(Buffer.from("QSH"));
/** Every other message begins with a letter; this one begins with its length. */
const STARTUP = 0;

/**
 * Serves PGlite's only session on a socket, to the newest connection. A whole request runs in one call and is
 * answered in one write, after its commit. pglite-socket queues and writes each message by itself.
 */
export async function relay(db: PGlite, path: string): Promise<void> {
  let current: Socket | undefined;
  const server = createServer((socket) => {
    current?.destroy();
    current = socket;
    resetSession(db);
    socket.on("error", () => socket.destroy());
    socket.on(
      "data",
      requestReader((request) => socket.write(answer(db, request))),
    );
  });
  await once(server.listen(path), "listening");
}

/** PGlite's other calls also parse the answer, and `execProtocolRawSync` keeps every row of it for ever. */
function answer(db: PGlite, request: Uint8Array): Buffer {
  const chunks: Buffer[] = [];
  // This has run to its end by the time it returns. Each chunk is a view of memory that is used again.
  void db.execProtocolRawStream(request, {
    syncToFs: false,
    onRawData: (chunk) => chunks.push(Buffer.from(chunk)),
  });
  return Buffer.concat(chunks);
}

/** A new connection must not inherit a transaction, prepared statements or settings. */
function resetSession(db: PGlite): void {
  const { query, sync } = protocol.serialize;
  // After a failed request the session ignores everything until a Sync, which on its own could commit.
  for (const message of [query("ROLLBACK"), sync(), query("ROLLBACK"), query("DISCARD ALL")]) {
    answer(db, message);
  }
}

/** Gathers chunks into whole requests, so that half a request from a lost connection never runs. */
export function requestReader(onRequest: (request: Buffer) => void): (chunk: Buffer) => void {
  let chunks: Buffer[] = [];
  let received = 0;
  let needed = 0;
  return (chunk) => {
    chunks.push(chunk);
    received += chunk.length;
    if (received < needed) return;

    let bytes = chunks.length === 1 ? chunk : Buffer.concat(chunks);
    let end = 0;
    while (end + 5 <= bytes.length) {
      const type = bytes.readUInt8(end);
      end += type === STARTUP ? bytes.readUInt32BE(end) : 1 + bytes.readUInt32BE(end + 1);
      if (end <= bytes.length && (type === STARTUP || ENDS_REQUEST.has(type))) {
        onRequest(bytes.subarray(0, end));
        bytes = bytes.subarray(end);
        end = 0;
      }
    }
    chunks = bytes.length ? [bytes] : [];
    received = bytes.length;
    needed = end;
  };
}
