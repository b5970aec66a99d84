import { Argument, Command, Option } from "commander";
import { VERSION } from "@/local/package-root";
import { LIMITS } from "@/server/protocol/limits";
import { addLoginCommands } from "./commands/login-commands";
import { addMergeCommands } from "./commands/merge-commands";
import { addRecordCommands } from "./commands/record-commands";
import { addWorkCommands } from "./commands/work-commands";
import {
  checkCommands,
  commaList,
  filled,
  rebuttals,
  runId,
  seconds,
  timeoutOption,
  wholeNumberTo,
} from "./flags";
import { AGENT_NAMES } from "./hook/agent";
import { GATES, HOOK_OPTIONS } from "./hook/flags";

const EXIT_CODES = `
Exit codes: 0 approved, 1 changes requested, 2 usage or connection error,
3 still waiting (also when parked), 4 rejected or stopped.`;

const BUILD_EXIT_CODES = `
Exit codes: 0 done, 2 usage or connection error, 3 not finished (also when parked),
4 rejected or stopped.`;

/** Each command is loaded only when it runs, and gives its exit code to `finish`. */
export function createProgram(finish: (exitCode: number) => void): Command {
  const program = new Command("countersign")
    .description("A gate for AI agents' work: nothing moves on without a second signature.")
    .version(VERSION)
    .exitOverride();

  program
    .command("review")
    .description("submit a plan, wait, and print the verdict; the same file again is the next revision")
    .argument("<file>", "the plan, or - for standard input")
    .option("--work", "keep the run open, for `countersign finish` to have its work signed")
    .option("--request <text>", "what the user asked for, which a new run's plan is judged against", filled)
    .option("--new", "start a new run for this file")
    .addOption(new Option("--run <id>", "submit to this run").argParser(runId).conflicts("new"))
    .addOption(
      new Option("--external-id <id>", "name the work, so that any machine finds the same run")
        .argParser(filled)
        .conflicts(["new", "run"]),
    )
    .option("--author <model>", "the model that wrote the plan, so that another family reviews it", filled)
    .option("--title <title>", "a new run's title", filled)
    .option("--attach [files...]", "send these files too, or with none the tracked files that the plan cites")
    .option("--rebut <id=text>", "answer a finding that you did not act on (repeatable)", rebuttals)
    .option("--escalate <reason>", "hand the disagreement to a person", filled)
    .option("--max-rounds <n>", "a new run's cap on review rounds", wholeNumberTo(LIMITS.reviewRounds))
    .addOption(timeoutOption())
    .option("--json", "print the run as JSON")
    .addHelpText("after", EXIT_CODES)
    .action(async (file, flags) => finish(await (await import("./commands/review")).review(file, flags)));

  addWorkCommands(program, finish);
  addMergeCommands(program, finish);

  program
    .command("wait")
    .description("wait for a run's verdict")
    .argument("<run>", "its id or link", runId)
    .addOption(timeoutOption())
    .option("--json", "print the run as JSON")
    .addHelpText("after", EXIT_CODES)
    .action(async (id, flags) => finish(await (await import("./commands/runs")).wait(id, flags)));

  program
    .command("run")
    .description("have the built-in agents clarify, plan and build a request, and follow them")
    .argument("[request]", "what you need, or - for standard input", filled)
    .option("--plan-only", "stop at the approved plan")
    .addOption(new Option("--hand-over", "leave the building to `countersign work`").conflicts("planOnly"))
    .option("--done-when <criteria...>", "skip the clarifier: the request is the goal, with these criteria")
    .option("--follow <run>", "go on following an earlier run", runId)
    .option("--title <title>", "the run's title", filled)
    .option("--max-rounds <n>", "the cap on review rounds", wholeNumberTo(LIMITS.reviewRounds))
    .addOption(timeoutOption())
    .option("--json", "print the run as JSON")
    .addHelpText("after", BUILD_EXIT_CODES)
    .action(async (request, flags) =>
      finish(await (await import("./commands/run")).runRequest(request, flags)),
    );

  program
    .command("work")
    .description("hand a run's approved plan to your coding agent, in this folder")
    .argument("<run>", "its id or link", runId)
    .argument("[arguments...]", "after --, more arguments for the agent")
    .addOption(new Option("--agent <name>").choices(["claude", "codex"]).makeOptionMandatory())
    .addHelpText("after", BUILD_EXIT_CODES)
    .action(async (id, extra, flags) =>
      finish(await (await import("./commands/work")).work(id, extra, flags)),
    );

  program
    .command("list")
    .description("list runs, newest first")
    .option(
      "--progress <word>",
      "planning, planned, not_approved, building, signed, not_signed or imported",
      filled,
    )
    .option("--repository <name>", "such as github.com/acme/shop, any address of it, or a folder", filled)
    .option("--branch <name>", "the branch that the work started on", filled)
    .option("--status <status>", "active, parked, completed, failed or stopped")
    .option("--search <words>", "words from the title or the plan", filled)
    .option("--limit <n>", "how many", wholeNumberTo(LIMITS.pageSize), 20)
    .option("--cursor <cursor>", "where the last page ended")
    .option("--json", "print the page as JSON")
    .action(async (flags) => finish(await (await import("./commands/runs")).list(flags)));

  program
    .command("show")
    .description("print a run with its rounds, findings and notes")
    .argument("<run>", "its id or link", runId)
    .option("--plan [revision]", "print the plan: the approved revision, else the latest", wholeNumberTo(1e6))
    .addOption(new Option("--json", "print the run as JSON").conflicts("plan"))
    .action(async (id, flags) => finish(await (await import("./commands/runs")).show(id, flags)));

  addLoginCommands(program, finish);

  program
    .command("setup")
    .description("choose reviewers and install the hooks of your coding agents")
    .option("-y, --yes", "ask nothing")
    .option(
      "--agents <names>",
      `any of ${AGENT_NAMES.join(", ")}, or none (default: those installed)`,
      commaList,
    )
    .option(
      "--reviewers <names>",
      "as in COUNTERSIGN_REVIEWERS, or none (default: the installed agents)",
      commaList,
    )
    .addOption(
      new Option("--gate <mode>", "what needs a second signature (default: as installed, else work)").choices(
        GATES,
      ),
    )
    .option("--check <command>", "allow this check in the current repository (repeatable)", checkCommands)
    .option("--workspace <folders...>", "folders in which a command-line reviewer may read your code")
    .option("--auto", "deny whatever is not reviewed; a model's approval skips Claude Code's prompt")
    .option("--attach", "send the tracked files that a plan cites")
    .option("--timeout <seconds>", "how long a hook waits", seconds, 3600)
    .option("--no-open", "never open the browser when a person is needed")
    .option("--no-start", "do not start the server or test the reviewers")
    .option("--remove", "undo it; runs are kept")
    .action(async (flags) => finish(await (await import("./commands/setup")).setup(flags)));

  const hook = program
    .command("hook")
    .description(
      "gate a coding agent's plans and work; the agent runs this, with its event on standard input",
    )
    .addArgument(new Argument("<agent>").choices(AGENT_NAMES))
    .action(async (agent, flags) => (await import("./hook/main")).hook(agent, flags));
  for (const [name, about] of Object.entries(HOOK_OPTIONS)) {
    const option = new Option("value" in about ? `--${name} <${about.value}>` : `--${name}`, about.help);
    if (name === "gate") option.choices(GATES).default("plans");
    if (name === "timeout") option.argParser(seconds);
    hook.addOption(option);
  }

  program
    .command("eval")
    .description("try each reviewer on plans whose flaws are known; needs no server")
    .option("--set <folder>", "your own plans, in sound/ and flawed/", filled)
    .addOption(
      new Option("--from-history", "the plans that people decided, from the server").conflicts("set"),
    )
    .option("--limit <n>", "with --from-history, how many of the newest", wholeNumberTo(LIMITS.pageSize), 50)
    .option("--reviewers <names>", "in place of COUNTERSIGN_REVIEWERS", commaList)
    .option("--json", "print the scores as JSON")
    .action(async (flags) => finish(await (await import("./commands/eval")).evaluate(flags)));

  program
    .command("serve")
    .description("run the server")
    .addOption(new Option("--background", "started by a hook or by setup").hideHelp())
    .action(async (flags) => finish(await (await import("./commands/serve")).serve(flags)));

  program
    .command("demo")
    .description("try it on made-up work, with scripted models; needs no key, network or sign-in")
    .action(async () => finish(await (await import("./commands/demo")).demo()));

  program
    .command("open")
    .description("open the inbox, or a run, in the browser")
    .argument("[run]", "its id", runId)
    .action(async (id) => finish(await (await import("./commands/open")).open(id)));

  program
    .command("stop")
    .description("stop the server that a hook, setup or open started in the background")
    .action(async () => finish(await (await import("./commands/serve")).stop()));

  program
    .command("doctor")
    .description("check the installation, and say how to fix what is wrong")
    .option("--json", "print the checks as JSON")
    .action(async (flags) => finish(await (await import("./commands/doctor")).doctor(flags)));

  program
    .command("recover")
    .description("make a link with which a locked-out person sets a new password; for the operator")
    .argument("<email>", "the account's address", filled)
    .action(async (email) => finish(await (await import("./commands/recover")).recover(email)));

  addRecordCommands(program, finish);

  return program;
}
