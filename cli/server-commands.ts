import type { Command } from "commander";
import { HAS_SERVER } from "@/local/build";

const SERVER_COMMANDS = ["serve", "stop", "demo", "eval", "recover", "verify", "backup", "restore", "import"];

/** In the small command, takes the server's own commands out of the help, and has each say where it runs. */
export function leaveOutServerCommands(program: Command): void {
  if (HAS_SERVER) return;
  const isLeftOut = (command: Command) => SERVER_COMMANDS.includes(command.name());
  const { visibleCommands } = program.createHelp();
  program
    .configureHelp({
      visibleCommands(parent) {
        return visibleCommands.call(this, parent).filter((command) => !isLeftOut(command));
      },
    })
    .hook("preSubcommand", (_program, command) => {
      if (isLeftOut(command)) throw new Error(whereToRun(command));
    });
  for (const command of program.commands.filter(isLeftOut))
    command.addHelpText("after", `\n${whereToRun(command)}`);
}

function whereToRun(command: Command): string {
  const name = command.name();
  return `\`${name}\` needs the server's own code, which this small command does not hold. Run it where the server is installed: \`npx countersign ${name}\` in its folder, or \`countersign ${name}\` in its container.`;
}
