import type { Command } from "commander";
import { filled } from "@/cli/flags";

export function addLoginCommands(program: Command, finish: (exitCode: number) => void): void {
  program
    .command("login")
    .description("join a team's server: approve this device in the browser, and keep a personal agent key")
    .argument("[url]", "the server's address (default: that of your last login)", filled)
    .option("--name <name>", "what this device is called there (default: its host name)", filled)
    .option("--no-open", "do not open the browser")
    .action(async (url, flags) => finish(await (await import("./login")).login(url, flags)));

  program
    .command("logout")
    .description("revoke this device's personal key, and delete it")
    .action(async () => finish(await (await import("./logout")).logout()));
}
