import { CommanderError } from "commander";
import { hasCode } from "@/client/error";
import { messageOf, note } from "./output/terminal";
import { createProgram } from "./program";

/** Node's own 0 and 1 would read as "approved" and "changes requested", so every way out but a result is this. */
const FAILED = 2;

function complain(error: unknown): void {
  const advice = hasCode(error, "unreachable")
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

createProgram((exitCode) => {
  process.exitCode = exitCode;
})
  .parseAsync()
  .catch((error: unknown) => {
    if (!(error instanceof CommanderError)) complain(error);
    else if (error.exitCode === 0) process.exitCode = 0;
  });
