import type { Command } from "commander";
import { checkCommand, checkCommands, filled, runId, timeoutOption, wholeNumberTo } from "@/cli/flags";

export const FINISH_EXIT_CODES = `
Exit codes: 0 signed, 1 sent back or not signed, 2 usage or connection error, or a check
that cannot start, 3 still waiting (also when parked), 4 rejected or stopped.`;

/** The commands that have work signed. */
export function addWorkCommands(program: Command, finish: (exitCode: number) => void): void {
  program
    .command("finish")
    .description("collect this checkout's change, run its checks, and wait for the verdict")
    .argument("[run]", "its id or link (default: the run that is open in this checkout)", runId)
    .option("--message <text>", "what the agent says that it did", filled)
    .option("--check <command>", "run this too (repeatable)", checkCommands)
    .option("--request <text>", "start a run with no plan, for what the user asked", filled)
    .option("--base <ref>", "with --request, what to compare with (default: HEAD)", filled)
    .option(
      "--author <model>",
      "with --request, the model that did the work, so that another family judges it",
      filled,
    )
    .option("--escalate <reason>", "hand the work to a person", filled)
    .addOption(timeoutOption())
    .option("--json", "print the run as JSON")
    .addHelpText("after", FINISH_EXIT_CODES)
    .action(async (id, flags) => finish(await (await import("./finish")).finish(id, flags)));

  const load = () => import("./checks");
  const checks = program
    .command("checks")
    .description("list the commands that may run in this repository when an agent says that it is done")
    .option("--json", "print them as JSON")
    .action(async (flags) => finish(await (await load()).listChecks(flags)));
  const change = (name: string, description: string) =>
    checks.command(name).description(description).option("-y, --yes", "ask nothing");

  change("add", "allow a command, and try it once")
    .argument("<command>", "a line for the shell, in quotes", checkCommand)
    .option("--timeout <seconds>", "the limit for each of this repository's checks", wholeNumberTo(86_400))
    .action(async (command, flags) => finish(await (await load()).addCheck(command, flags)));
  change("remove", "stop running a command")
    .argument("<command>", "as it is listed", checkCommand)
    .action(async (command, flags) => finish(await (await load()).removeCheck(command, flags)));
  change("enable", "let this repository's code go to a server on another machine").action(async (flags) =>
    finish(await (await load()).sendCode(true, flags)),
  );
  change("disable", "keep this repository's code from that server").action(async (flags) =>
    finish(await (await load()).sendCode(false, flags)),
  );
}
