import { CommanderError } from "commander";
import { hasCode, WrongServer } from "@/client/error";
import { messageOf } from "@/server/protocol/text";
import { note } from "./output/terminal";
import { createProgram } from "./program";

/** Node's own 0 and 1 would read as "approved" and "changes requested", so every failure exits with this. */
const FAILED = 2;

function complain(error: unknown): void {
  const advice =
    hasCode(error, "unreachable") && !(error instanceof WrongServer)
      ? " Start it with `countersign serve`, or run `countersign doctor`."
      : "";
  note(`countersign: ${messageOf(error)}${advice}`);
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

createProgram(finish)
  .parseAsync()
  .catch((error) => {
    // Commander has printed the help, or what is wrong with the usage.
    if (!(error instanceof CommanderError)) complain(error);
    else if (error.exitCode === 0) finish(0);
  });
