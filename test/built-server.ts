import { createInterface } from "node:readline";
import { execa } from "execa";
import { COMMAND } from "./command";
import { UNATTENDED } from "./server";

/** `countersign serve` in a process of its own, with all that it logs. */
export async function startBuiltServer(variables: Record<string, string>, command = COMMAND) {
  const env = { PATH: process.env.PATH, PORT: "0", ...UNATTENDED, ...variables };
  const child = execa(process.execPath, [command, "serve"], {
    env,
    extendEnv: false,
    reject: false,
    buffer: false,
    stdin: "ignore",
  });
  const log: string[] = [];
  createInterface(child.stderr).on("line", (line) => log.push(line));
  const url = await new Promise<string>((resolve, reject) => {
    createInterface(child.stdout).on(
      "line",
      (line) => line.includes("is running at") && resolve(line.split(" ").at(-1)),
    );
    child.then(() => reject(new Error(`The server ended: ${log.join("\n")}`)));
  });
  return {
    url,
    log,
    pid: child.pid,
    async stop() {
      child.kill();
      await child;
    },
  };
}
