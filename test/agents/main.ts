// npm run check:agents -- [AGENT…] [SCENE…]
import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import which from "which";
import { fail, ROOT } from "@/scripts/run.js";
import { AGENTS } from "./agents";
import { SCREENS } from "./rig";
import { scenesFor } from "./scenes";

const HERE = import.meta.dirname;
/** Each program that is needed, and its Debian package. */
const PROGRAMS = { tmux: "tmux", unshare: "util-linux", ip: "iproute2", git: "git" };
// `ip` lies outside an ordinary user's PATH on some systems.
const PATH = `${process.env.PATH}:/usr/sbin:/sbin`;

function choose(words: string[]) {
  const all = Object.entries(AGENTS).flatMap(([name, agent]) =>
    Object.keys(scenesFor(agent)).map((scene) => [name, scene]),
  );
  const known = [...new Set([...Object.keys(AGENTS), ...all.flat()])];
  const unknown = words.find((word) => !known.includes(word));
  if (unknown) fail(`"${unknown}" is no agent or scene. There are: ${known.join(", ")}.`);
  const agents = words.filter((word) => word in AGENTS);
  const scenes = words.filter((word) => !(word in AGENTS));
  const allows = (named: string[], name: string) => named.length === 0 || named.includes(name);
  const chosen = all.filter(([agent, scene]) => allows(agents, agent) && allows(scenes, scene));
  if (chosen.length === 0) fail(`There is no scene ${scenes.join(" or ")} for ${agents.join(" or ")}.`);
  return chosen;
}

/** Runs a command where only loopback exists. Whatever it started, daemons included, ends with it. */
function isolate(command: string[], stdio: "inherit" | "pipe") {
  // A user keeps their own id, by which Codex names a folder in /tmp, and has privileges only to start loopback.
  const asUser = process.getuid() === 0 ? [] : ["--map-current-user", "--keep-caps"];
  const namespaces = [...asUser, "--net", "--pid", "--mount-proc", "--kill-child"];
  // The shell stays as process 1, to reap orphans.
  const shell = ["sh", "-c", 'ip link set lo up && setpriv --inh-caps=-all "$@"; exit', "sh"];
  const options = {
    cwd: ROOT,
    env: { PATH },
    extendEnv: false,
    reject: false,
    killSignal: "SIGKILL" as const,
  };
  return execa("unshare", [...namespaces, ...shell, ...command], { ...options, stdio });
}

async function checkMachine() {
  if (process.platform !== "linux") fail("The agents run in a network namespace, which needs Linux.");
  const missing = Object.keys(PROGRAMS).filter((name) => !which.sync(name, { path: PATH, nothrow: true }));
  const packages = missing.map((name) => PROGRAMS[name]).join(" ");
  if (packages) fail(`This needs ${missing.join(" and ")}. On Debian, run: sudo apt-get install ${packages}`);
  const { failed, stderr } = await isolate(["true"], "pipe");
  if (failed) fail(`No agent was run, as this user cannot make a network namespace here: ${stderr}`);
}

async function installAgents() {
  const read = (folder: string) => JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const isInstalled = ([name, version]) => {
    const folder = join(HERE, "node_modules", name);
    return existsSync(folder) && read(folder).version === version;
  };
  if (Object.entries(read(HERE).dependencies).every(isInstalled)) return;
  console.log("Installing the coding agents…");
  await execa("npm", ["ci"], { cwd: HERE, stdio: "inherit" });
}

const chosen = choose(process.argv.slice(2));
await checkMachine();
await installAgents();

let failures = 0;
for (const [agent, scene] of chosen) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "countersign-agent-")));
  const play = [process.execPath, "--import", "tsx", join(HERE, "play.ts"), agent, scene, home];
  const { failed, durationMs } = await isolate(play, "inherit");
  console.log(`${failed ? "✗" : "✓"} ${agent} ${scene} (${Math.round(durationMs / 1000)} s)`);
  if (failed) {
    failures++;
    console.log(`  Its home is kept: ${home}`);
  } else rmSync(home, { recursive: true });
}
console.log(
  `${chosen.length - failures} of ${chosen.length} passed, with scripted models. Screens: ${SCREENS}`,
);
process.exitCode = failures > 0 ? 1 : 0;
