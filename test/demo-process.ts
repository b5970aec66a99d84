import { join } from "node:path";
import { execa } from "execa";
import { PACKAGE_ROOT } from "@/local/package-root";

/** The built `countersign demo`, on a free port. `stop` is Ctrl+C. */
export async function runDemo(variables: Record<string, string> = {}) {
  const child = execa(process.execPath, [join(PACKAGE_ROOT, "bin", "countersign.js"), "demo"], {
    env: { PORT: "", ...variables },
    stdin: "ignore",
    reject: false,
  });
  const url = await new Promise<string>((resolve, reject) => {
    child.stdout.on("data", (text) => {
      const address = /running at (\S+)\n/.exec(text)?.[1];
      if (address) resolve(address);
    });
    child.then(({ stderr }) => reject(new Error(`The demo ended. ${stderr}`)));
  });
  return {
    url,
    stop() {
      child.kill("SIGINT");
      return child;
    },
  };
}
