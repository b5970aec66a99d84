import { readEnv } from "./env";
import { log } from "./log";
import { nextPages } from "./next-pages";
import { type RunningServer, startServer } from "./start";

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

try {
  const env = readEnv();
  log.level = env.COUNTERSIGN_LOG;
  const server = await startServer(env, nextPages);
  const toldToStop = new Promise((resolve) => process.on("SIGINT", resolve).on("SIGTERM", resolve));
  toldToStop.then(server.stop).finally(() => process.exit());
  console.log(greeting(server));
} catch (error) {
  console.error(`Countersign could not start. ${(error as Error).message}`);
  process.exit(2);
}
