import { type Command, Option } from "commander";
import { checkCommands, filled, runId, seconds } from "@/cli/flags";
import { FINISH_EXIT_CODES } from "./work-commands";

const BASE_HELP = "the change starts at the merge base with this (default: the default branch)";

/** The commands that decide whether a change may be merged. */
export function addMergeCommands(program: Command, finish: (exitCode: number) => void): void {
  program
    .command("signed")
    .description("say whether signed work covers the whole change, and name the files that it does not")
    .option("--base <ref>", BASE_HELP, filled)
    .option("--head <ref>", "look at this commit, and not at the working folder", filled)
    .option("--check <command>", "count only work in which this check passed (repeatable)", checkCommands)
    .option("--receipt <files...>", "go by these receipts, with no server")
    .option("--key <file>", "the public key for --receipt", filled)
    .option("--json", "print the result as JSON")
    .addHelpText("after", "\nExit codes: 0 signed, 1 not signed, 2 it could not be checked.")
    .action(async (flags) => finish(await (await import("./signed")).signed(flags)));

  program
    .command("validate")
    .description("in CI: have a pull request's commit judged, unless signed work covers it")
    .option("--pull-request <url>", "its address; each pull request has one open run", filled)
    .option(
      "--request <text>",
      "its description, which the work is held to where the branch has no approved plan",
      filled,
    )
    .option("--base <ref>", BASE_HELP, filled)
    .option("--branch <name>", "its branch (default: the one that is checked out)", filled)
    .option(
      "--check <command>",
      "run this, and count only work in which it passed (repeatable)",
      checkCommands,
    )
    .option("--author <model>", "the model that did the work, so that another family judges it", filled)
    .option("--send-code", "send the change, although `checks enable` was not run here")
    .addOption(
      new Option("--checks-only", "only run the checks, and print their results; needs no key").conflicts(
        "results",
      ),
    )
    .option("--results <file>", "take the checks' results from --checks-only, and run nothing", filled)
    .option("--timeout <seconds>", "how long to wait for the validator", seconds, 900)
    .option("--json", "print the result as JSON")
    .addHelpText("after", FINISH_EXIT_CODES)
    .action(async (flags) => finish(await (await import("./validate")).validate(flags)));

  program
    .command("github", { hidden: true })
    .description("what the GitHub Action runs")
    .action(async () => finish(await (await import("@/cli/github/main")).checkPullRequest()));

  program
    .command("receipt")
    .description("print a signed run's receipt, which can be checked with no server")
    .argument("[run]", "its id or link", runId)
    .option("--public-key", "print the key that checks this project's receipts")
    .action(async (id, flags) => finish(await (await import("./signed")).receipt(id, flags)));
}
