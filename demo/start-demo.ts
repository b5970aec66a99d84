import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { z } from "zod";
import { DEMO_MARK, DEMO_PATH, type DemoOrder, MILESTONES } from "@/components/demo/status";
import { RequestError } from "@/server/protocol/request-error";
import type { PageHandler } from "@/server/transport/http/pages";
import { PUBLIC_BYTES, readJson } from "@/server/transport/http/read-json";
import { sendError, sendJson } from "@/server/transport/http/respond";
import { close, listen } from "./loopback";
import { openStage } from "./stage";

const Order: z.ZodType<DemoOrder> = z.union([
  z.strictObject({ action: z.enum(["pause", "step", "reset"]) }),
  z.strictObject({ action: z.literal("play"), until: z.enum(MILESTONES).optional() }),
  z.strictObject({ action: z.literal("reach"), until: z.enum(MILESTONES) }),
]);

/**
 * The demo's own port, in front of an ordinary server. Doing without sign-in happens here, so the server has no
 * such mode that a setting or a request could switch on.
 */
export async function startDemo(folder: string, port: number, createPages: (server: Server) => PageHandler) {
  const front = createServer({ keepAliveTimeout: 75_000 }, (request, response) => {
    route(request, response).catch((error) => sendError(response, error));
  });
  const url = await listen(front, port);
  const pages = createPages(front);
  const unanswered = new Set<ServerResponse>();
  const opening = openStage(folder, url, pages);
  let current = opening;
  let resetting: Promise<void> | undefined;

  /** The old instance keeps serving until the new one is ready. */
  async function reset(): Promise<void> {
    const [old, next] = [await current, await openStage(folder, url, pages)];
    current = Promise.resolve(next);
    for (const response of unanswered) response.destroy();
    await old.close();
  }

  async function control(request: IncomingMessage): Promise<void> {
    const order = Order.safeParse(await readJson(request, PUBLIC_BYTES)).data;
    if (!order) throw new RequestError("bad_input", "Send an `action`: play, pause, step, reach or reset.");
    if (order.action !== "reset") return (await current).playback.control(order);
    resetting ??= reset().finally(() => {
      resetting = undefined;
    });
    return resetting;
  }

  async function route(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const stage = await current;
    stage.guard(request);
    const [path = ""] = (request.url ?? "").split("?");
    if (path === DEMO_PATH) {
      if (request.method === "POST") await control(request);
      return sendJson(response, 200, (await current).status());
    }
    if (path.startsWith("/api/auth/"))
      throw new RequestError("not_allowed", "The demo has no sign-in: everyone is Adam.");
    if (path === "/sign-in") return void response.writeHead(302, { location: "/" }).end();
    unanswered.add(response);
    response.once("close", () => unanswered.delete(response)).setHeader("server-timing", DEMO_MARK);
    stage.serve(request, response);
  }

  await opening;
  return {
    url,
    stage: () => current,
    async stop() {
      await close(front);
      await resetting;
      await (await current).close();
    },
  };
}
