import { plainHookCall } from "./hook/command-line";
import { messageOf, note } from "./output/terminal";

/** Node's own 0 and 1 would read as "approved" and "changes requested", so every way out but a result is this. */
const FAILED = 2;

function complain(error: unknown): void {
  // Not by its class: the program is another bundle, with a copy of its own.
  const advice =
    error instanceof Error && "code" in error && error.code === "unreachable"
      ? " Start it with `countersign serve`, or run `countersign doctor`."
      : "";
  note(`countersign: ${messageOf(error)}${advice}`);
}

process.exitCode = FAILED;
process.on("uncaughtException", (error) => {
  complain(error);
  process.exit(FAILED);
});

async function run(): Promise<number> {
  const hookCall = plainHookCall(process.argv.slice(2));
  if (hookCall) return (await import("./commands/hook")).hook(...hookCall);

  for (const stream of [process.stdout, process.stderr]) {
    stream.on("error", (error: NodeJS.ErrnoException) => {
      // A reader such as `head` may leave early; the verdict stands.
      if (error.code !== "EPIPE") process.exit(FAILED);
    });
  }
  return (await import("./program")).runProgram();
}

run().then((exitCode) => {
  process.exitCode = exitCode;
}, complain);
