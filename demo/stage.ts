import { mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import type { IncomingMessage, Server, ServerResponse } from "node:http";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { DemoStatus } from "@/components/demo/status";
import { readEnv } from "@/server/env";
import { startServer } from "@/server/start";
import { originGuard } from "@/server/transport/http/origin";
import type { PageHandler } from "@/server/transport/http/pages";
import { ignoreRefusal } from "./agents/api";
import { standIn } from "./agents/stand-in";
import { fillInsights } from "./history/spot-checks";
import { serveModels } from "./models/serve-models";
import { seedDemo } from "./opening";
import { Playback } from "./playback";

const BEAT_MS = 600;
/** So that the tree has a shape before anyone presses play. */
const OPENING_STEPS = 4;

/** One instance of the demo: an ordinary server on an empty folder, with scripted models and agents around it. */
export async function openStage(parent: string, url: string, pages: PageHandler) {
  const folder = mkdtempSync(join(parent, "stage-"));
  const models = await serveModels();
  // These are all its settings. None comes from the environment or from a real data folder.
  const env = readEnv({ ...models.variables, PORT: "0", COUNTERSIGN_DATA: folder, COUNTERSIGN_URL: url });
  let http: Server;
  const server = await startServer(env, (its) => {
    http = its;
    return pages;
  });
  const { cookie, callers, places, treeId, project_id } = await seedDemo(server.app);
  const playback = new Playback(callers, treeId, models.pace);
  await playback.hurry((steps) => steps >= OPENING_STEPS);

  let open = true;
  async function repeat(work: () => Promise<void>) {
    for (; open; await sleep(BEAT_MS)) await work().catch(ignoreRefusal);
  }
  const background = [
    fillInsights(callers.adam, project_id).catch(ignoreRefusal),
    repeat(() => playback.tick()),
    repeat(() => standIn(callers, treeId)),
  ];

  return {
    app: server.app,
    playback,
    guard: originGuard(server.app),

    /** Hands a request to the server as Adam's. The browser never gets his cookie, and its own are dropped. */
    serve(request: IncomingMessage, response: ServerResponse) {
      request.headers.cookie = cookie;
      http.emit("request", request, response);
    },

    status(): DemoStatus {
      const reached = Object.entries(playback.reached).map(([name, id]) => [
        name,
        `${places.tree}?tab=tasks&trace=${id}`,
      ]);
      const { state, said } = playback;
      return { stage: basename(folder), state, said, places: { ...places, ...Object.fromEntries(reached) } };
    },

    async close() {
      open = false;
      await Promise.all(background);
      await server.stop();
      await models.stop();
      await rm(folder, { recursive: true, force: true });
    },
  };
}
