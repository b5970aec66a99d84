import { CommanderError } from "commander";
import { hasCode, WrongServer } from "@/client/error";
import { HAS_SERVER } from "@/local/build";
import { messageOf } from "@/server/protocol/text";
import { note } from "./output/terminal";
import { createProgram } from "./program";
import { leaveOutServerCommands } from "./server-commands";

/** Node's own 0 and 1 would read as "approved" and "changes requested", so every failure exits with this. */
const FAILED = 2;

const IF_DOWN = HAS_SERVER
  ? "Start it with `countersign serve`, or run `countersign doctor`."
  : "Run `countersign doctor`.";

function complain(error: unknown): void {
  const isDown = hasCode(error, "unreachable") && !(error instanceof WrongServer);
  note(`countersign: ${messageOf(error)}${isDown ? ` ${IF_DOWN}` : ""}`);
}

process.exitCode = FAILED;
process.on("uncaughtException", (error) => {
  complain(error);
  process.exit(FAILED);
});

for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    // A reader such as `head` may leave early; the verdict stands.
    if (error.code !== "EPIPE") process.exit(FAILED);
  });
}

function finish(exitCode: number): void {
  process.exitCode = exitCode;
}

const program = createProgram(finish);
leaveOutServerCommands(program);
program.parseAsync().catch((error) => {
  // Commander has printed the help, or what is wrong with the usage.
  if (!(error instanceof CommanderError)) complain(error);
  else if (error.exitCode === 0) finish(0);
});
