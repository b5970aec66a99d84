import { type Command, Option } from "commander";
import { filled, runId } from "@/cli/flags";

/** The operator's commands. Each is loaded only when it runs. */
export function addRecordCommands(program: Command, finish: (exitCode: number) => void): void {
  const load = () => import("./records");

  program
    .command("verify")
    .description("check every run's hash chain, and that its rows equal a replay")
    .argument("[run]", "only this run: its id or link", runId)
    .option("--rebuild", "write the rows that differ again, from the events")
    .option("--json", "print the result as JSON")
    .addHelpText("after", "\nExit codes: 0 sound or rebuilt, 1 something differs, 2 it could not be checked.")
    .action(async (id, flags) => finish(await (await load()).verify(id, flags)));

  program
    .command("backup")
    .description("write the whole database to a file, with the server running or not")
    .argument("<file>", "the file to write, or - for standard output")
    .option("--replace", "overwrite the file if it exists")
    .action(async (file, flags) => finish(await (await load()).backup(file, flags)));

  program
    .command("restore")
    .description("load a backup into the embedded database or DATABASE_URL, with the server stopped")
    .argument("<file>", "the backup")
    .option("--replace", "overwrite the data that is there")
    .action(async (file, flags) => finish(await (await load()).restore(file, flags)));

  program
    .command("export")
    .description("print one run's whole record")
    .argument("<run>", "its id or link", runId)
    .addOption(
      new Option(
        "--format <format>",
        "jsonl to import, or markdown to read (default: jsonl, or by the file's name)",
      ).choices(["jsonl", "markdown"]),
    )
    .option("-o, --output <file>", "write it to this file", filled)
    .option("--replace", "overwrite the file if it exists")
    .action(async (id, flags) => finish(await (await load()).exportRun(id, flags)));

  program
    .command("import")
    .description("add an exported run as a read-only copy, which approves nothing")
    .argument("<file>", "the export, or - for standard input")
    .option("--project <project>", "its name or id; needed where there are several", filled)
    .option("--json", "print the new run's id and link as JSON")
    .action(async (file, flags) => finish(await (await load()).importRun(file, flags)));
}
