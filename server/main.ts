import { setTimeout as sleep } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { loopbackOffProxy } from "@/local/loopback";
import { readEnv } from "./env";
import { log } from "./log";
import { nextPages } from "./next-pages";
import { type RunningServer, startServer } from "./start";

const LONGEST_STOP_MS = 20_000;

function greeting({ app, firstAdminLink }: RunningServer): string {
  const reviewers = app.models.reviewers.map(({ name }) => name).join(", ");
  const lines = [
    `Countersign is running at ${app.url}`,
    `  Reviewers  ${reviewers || "none, so plans go straight to the inbox (set COUNTERSIGN_REVIEWERS)"}`,
    `  Data       ${app.db.kind === "embedded" ? app.env.folder.root : "the PostgreSQL server in DATABASE_URL"}`,
  ];
  if (firstAdminLink && !process.env.COUNTERSIGN_QUIET_LINK) {
    lines.push("", "Open this link to become the first admin. It works once:", `  ${firstAdminLink}`);
  }
  return `\n${lines.join("\n")}\n`;
}

/** Nothing acknowledged lives only in memory, so leaving at any moment is safe. Stopping in order is just quicker to resume. */
function stopWhenTold(server: RunningServer): void {
  new Promise<number>((stopWith) => {
    process.on("SIGINT", () => stopWith(0)).on("SIGTERM", () => stopWith(0));
    process.on("uncaughtException", (error) => {
      log.fatal({ err: error }, "Stopping after an unexpected error");
      stopWith(1);
    });
  }).then(async (status) => {
    const stopped = server.stop().catch((error) => log.error({ err: error }, "Could not stop in order"));
    await Promise.race([stopped, sleep(LONGEST_STOP_MS)]);
    process.exit(status);
  });
}

// On a large machine V8 would let garbage grow to three times what is in use.
setFlagsFromString("--heap-growing-percent=100");

// One forgotten promise is no reason to drop every waiting agent.
process.on("unhandledRejection", (error) => log.error({ err: error }, "Background work failed unnoticed"));

try {
  const env = readEnv();
  // Where Node is told to use a proxy, `fetch` would take an identity provider on this machine through it.
  Object.assign(process.env, loopbackOffProxy(process.env, [env.COUNTERSIGN_OIDC_ISSUER]));
  log.level = env.COUNTERSIGN_LOG;
  const server = await startServer(env, nextPages);
  stopWhenTold(server);
  console.log(greeting(server));
} catch (error) {
  console.error(`Countersign could not start. ${(error as Error).message}`);
  process.exit(2);
}
