import { once } from "node:events";
import { chmodSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { Agent, createServer, type IncomingMessage, request } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { deserialize, serialize } from "node:v8";
import type { DataFolder } from "@/local/data-folder";
import type { Statement } from "@/server/db/backend";
import type { Database } from "@/server/db/database";
import { socketsFolder } from "@/server/db/embedded/engine";
import type { Change, Changes } from "@/server/engine/changes";

// The embedded database has one owner, so the operator's commands send it their statements through a socket in
// the data folder. Each is queued like any other query, and all other work is done in the command's process.

const NAME = "operator.sock";

export type OperatorRequest = { statement: Statement } | { rewritten: Change };
type Answer = { rows: unknown[] } | { error: string };

/** A socket's path may have about 100 bytes, so the data folder is reached through a link with a short one. */
function shortWayTo({ root }: DataFolder) {
  const links = mkdtempSync(join(socketsFolder(), "countersign-"));
  symlinkSync(root, join(links, "data"));
  return { path: join(links, "data", NAME), remove: () => rmSync(links, { recursive: true, force: true }) };
}

/** The caller holds the folder's lock. Resolves to the way to stop. */
export async function serveOperator(folder: DataFolder, db: Database, changes: Changes): Promise<() => void> {
  async function answer(asked: IncomingMessage): Promise<Answer> {
    const ask: OperatorRequest = deserialize(await buffer(asked));
    // The names of prepared statements are this process's own.
    if ("statement" in ask) return { rows: await db.query({ ...ask.statement, name: undefined }) };
    changes.publishRewritten(ask.rewritten);
    return { rows: [] };
  }
  const server = createServer({ keepAliveTimeout: 0 }, async (asked, response) => {
    response.end(serialize(await answer(asked).catch((error: Error) => ({ error: error.message }))));
  });

  const file = join(folder.root, NAME);
  rmSync(file, { force: true });
  const way = shortWayTo(folder);
  await once(server.listen(way.path), "listening").finally(way.remove);
  chmodSync(file, 0o600);
  return () => {
    server.close().closeAllConnections();
    rmSync(file, { force: true });
  };
}

export function connectToOwner(folder: DataFolder) {
  const way = shortWayTo(folder);
  const agent = new Agent({ keepAlive: true });
  return {
    async ask<Row>(ask: OperatorRequest): Promise<Row[]> {
      const sent = request({ socketPath: way.path, method: "POST", agent }).end(serialize(ask));
      const bytes = await once(sent, "response")
        .then(([response]) => buffer(response))
        .catch((cause) => {
          throw new Error(`The server that holds ${folder.root} does not answer. Try again.`, { cause });
        });
      const answer: Answer = deserialize(bytes);
      if ("error" in answer) throw new Error(answer.error);
      return answer.rows as Row[];
    },
    close() {
      agent.destroy();
      way.remove();
    },
  };
}
