import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** What Node.js and the pages need of the machine. Libraries read the rest by themselves, so it is removed. */
const KEPT = /^(PATH|SYSTEMROOT|TMPDIR|TEMP|TMP|TZ|NODE_ENV|NEXT_DIST_DIR)$/i;

async function run(): Promise<void> {
  const port = process.env.PORT?.trim() || "0";
  if (!/^\d+$/.test(port) || Number(port) > 65_535)
    throw new Error("PORT must be a whole number from 0 to 65535.");
  for (const name of Object.keys(process.env)) if (!KEPT.test(name)) delete process.env[name];

  const folder = mkdtempSync(join(tmpdir(), "countersign-demo-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true, maxRetries: 10 }));
  let stop = async () => {};
  new Promise((resolve) => process.on("SIGINT", resolve).on("SIGTERM", resolve).on("SIGHUP", resolve))
    .then(() => stop())
    .finally(() => process.exit());

  console.log("Setting up the demo…");
  // Loaded only now, so that nothing reads the environment before it is cleared.
  const [{ startDemo }, { nextPages }, { log }] = await Promise.all([
    import("./start-demo"),
    import("@/server/next-pages"),
    import("@/server/log"),
  ]);
  log.level = "error";
  process.on("unhandledRejection", (error) => log.error({ err: error }, "Background work failed unnoticed"));
  const demo = await startDemo(folder, Number(port), nextPages);
  stop = demo.stop;
  console.log(`
The Countersign demo is running at ${demo.url}

  Its models are scripted, and its work is made up. It needs no key, network or sign-in.
  Ctrl+C stops it and deletes its data.
`);
}

try {
  await run();
} catch (error) {
  console.error(`The demo could not start. ${(error as Error).message}`);
  process.exit(2);
}
