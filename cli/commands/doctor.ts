import { accessSync, constants, existsSync, statSync } from "node:fs";
import { connect } from "@/cli/connect";
import { indented, oneLine, print, printJson } from "@/cli/output/terminal";
import { type Check, exitCodeFor } from "@/cli/setup/check";
import { checkHooks } from "@/cli/setup/hook-checks";
import { hasCode, WrongServer } from "@/client/error";
import { versionAt } from "@/client/http";
import type { Client, ServerStatus } from "@/client/index";
import { requireKey } from "@/client/transport";
import { HAS_SERVER, VERSION } from "@/local/build";
import { dataFolder, readSettingsFile, readVariables } from "@/local/data-folder";
import { messageOf } from "@/server/protocol/text";
import { fitOf, installCommand } from "@/server/protocol/versions";

const ok = (name: string, detail: string): Check => ({ name, state: "ok", detail });
const warn = (name: string, detail: string, fix: string): Check => ({ name, state: "warn", detail, fix });
const fail = (name: string, detail: string, fix: string): Check => ({ name, state: "fail", detail, fix });

function checkFolder(): Check {
  const folder = dataFolder();
  if (!existsSync(folder.root)) return ok("Data folder", `${folder.root} (made when it is first needed)`);
  try {
    accessSync(folder.root, constants.R_OK | constants.W_OK);
    if (!statSync(folder.root).isDirectory()) throw new Error(`${folder.root} is not a folder.`);
    readSettingsFile(folder);
  } catch (error) {
    return fail(
      "Data folder",
      messageOf(error),
      "Repair it, or set COUNTERSIGN_DATA to a folder of your own.",
    );
  }
  return process.platform !== "win32" && statSync(folder.root).mode & 0o077
    ? warn("Data folder", `Other users can open ${folder.root}.`, `Run: chmod 700 "${folder.root}"`)
    : ok("Data folder", folder.root);
}

export async function checkReviewers(client: Client, status: ServerStatus): Promise<Check[]> {
  if (status.reviewers.length === 0) {
    return [
      warn(
        "Reviewers",
        "None, so every plan waits for a person.",
        "Where the server runs, run `countersign setup`, or set COUNTERSIGN_REVIEWERS.",
      ),
    ];
  }
  const fix = "Check its login, or its key and model id, where the server runs; then restart the server.";
  try {
    const { results } = await client.testReviewers();
    return results.map(({ name, ok: works, detail, duration_ms }) =>
      works
        ? ok(`Reviewer ${name}`, `Answered in ${duration_ms} ms.`)
        : fail(`Reviewer ${name}`, detail, fix),
    );
  } catch (error) {
    return [fail("Reviewers", messageOf(error), "Test them on the settings page.")];
  }
}

function checkVersion(url: string): Check {
  const server = versionAt(url) ?? "unknown";
  const both = `This command is ${VERSION}, and the server is ${server}.`;
  return fitOf(VERSION, server) === "behind"
    ? warn("Version", `${both} It still works, but is behind.`, `Run: ${installCommand(url)}`)
    : ok("Version", both);
}

function serverFault(error: unknown, joined: boolean): Check {
  const detail = messageOf(error);
  // These two say what to do.
  if (hasCode(error, "version_mismatch")) return { name: "Version", state: "fail", detail };
  if (hasCode(error, "no_key")) return { name: "Server", state: "fail", detail };
  if (error instanceof WrongServer) {
    const fix =
      "If it is a Countersign server that you run elsewhere, as in a container, set COUNTERSIGN_URL and COUNTERSIGN_KEY.";
    return fail("Server", detail, fix);
  }
  const fix =
    HAS_SERVER && !joined
      ? "Start it with `countersign serve`, or correct COUNTERSIGN_URL."
      : "Check that it runs and that this machine can reach it. For another address, run `countersign login URL`.";
  return fail("Server", detail, fix);
}

async function* checkServer(): AsyncGenerator<Check> {
  const client = connect();
  try {
    const server = client.connection();
    // The small command has no server of its own to look for.
    if (!HAS_SERVER && server.local) requireKey(server);
    await client.health({ retrySeconds: 0, answerSeconds: 5 });
    yield ok("Server", server.url);
    yield checkVersion(server.url);
  } catch (error) {
    yield serverFault(error, existsSync(dataFolder().login));
    const reviewers = readVariables().COUNTERSIGN_REVIEWERS ?? "none set here";
    yield warn(
      "Key, admin, reviewers",
      HAS_SERVER ? `Not checked (reviewers: ${reviewers}).` : "Not checked.",
      "Run this again once that is fixed.",
    );
    return;
  }

  let status: ServerStatus;
  try {
    status = await client.status();
  } catch (error) {
    const fix = client.connection().personal
      ? "To do without a login, run `countersign logout`."
      : `Run \`countersign login ${client.connection().url}\`, or set COUNTERSIGN_KEY to an agent key from the settings page. On the server's own machine, unset it.`;
    yield fail("Key", messageOf(error), fix);
    return;
  }
  yield ok(
    "Key",
    `${status.person ? `Logged in as ${status.person.name}. ` : ""}Project ${status.project.name}, on Countersign ${status.version} (${status.database} database).`,
  );
  yield status.has_admin
    ? ok("Admin", "An admin can sign in.")
    : fail(
        "Admin",
        "Nobody can sign in yet.",
        "Open the link that the server printed, or run `countersign setup` in a terminal on its machine.",
      );
  if (!status.worker) {
    yield warn(
      "Worker",
      "Off, so reviews wait for POST /api/jobs/run.",
      "Unset COUNTERSIGN_WORKER, or call that from cron.",
    );
  }
  yield* await checkReviewers(client, status);
}

async function* allChecks(): AsyncGenerator<Check> {
  yield ok("Node", process.version);
  const folder = checkFolder();
  yield folder;
  yield* checkHooks();
  // The server's address and the key are in that folder.
  if (folder.state !== "fail") yield* checkServer();
}

export function printCheck({ name, state, detail, fix }: Check): void {
  const colour = ({ ok: "green", warn: "yellow", fail: "red" } as const)[state];
  print(`${state.padEnd(4)}  ${oneLine(name)}: ${oneLine(detail)}`, colour);
  if (fix) print(indented(fix, "      "));
}

export async function doctor({ json }: { json?: boolean }): Promise<number> {
  const checks: Check[] = [];
  for await (const check of allChecks()) {
    checks.push(check);
    if (!json) printCheck(check);
  }
  if (json) printJson({ checks });
  return exitCodeFor(checks);
}
