// Installs the packed package outside the checkout, and uses it. With a git URL as its argument, installs that.

import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import { PACKAGE_ROOT } from "@/local/package-root";
import { signIn, UNATTENDED } from "@/test/harness/caller";
import { startMockModels } from "@/test/harness/models";
import { ServerProcess } from "@/test/harness/processes";

const home = mkdtempSync(join(tmpdir(), "countersign package-"));
process.on("exit", () => rmSync(home, { recursive: true, force: true, maxRetries: 5 }));
const inHome = execa({ cwd: home });
const calls = join(home, "connections.log");

async function pack(): Promise<string> {
  const { stdout } = await execa({ cwd: PACKAGE_ROOT })`npm pack --json --pack-destination ${home}`;
  return join(home, JSON.parse(stdout)[0].filename);
}

writeFileSync(join(home, "package.json"), "{}");
await inHome`npm install --prefer-offline --no-audit --no-fund ${process.argv[2] ?? (await pack())}`;

const models = await startMockModels();
const env = {
  ...models.variables("compatible:scripted"),
  HOME: home,
  COUNTERSIGN_DATA: join(home, "data"),
  CONNECTIONS_LOG: calls,
  NODE_OPTIONS: `--import=${pathToFileURL(join(import.meta.dirname, "note-connections.js"))}`,
};
const command = join(home, "node_modules", ".bin", "countersign");
const countersign = async (...words: string[]) => (await inHome(command, words, { env })).stdout;
const server = await new ServerProcess(
  { ...UNATTENDED, ...env },
  { program: [process.execPath, command, "serve"] },
).start();
try {
  writeFileSync(join(home, "plan.md"), "# Add an index\n\nBuild it concurrently.\n");
  const run = JSON.parse(await countersign("review", "plan.md", "--json"));
  assert.equal(run.approved_revision, 1);

  const { headers } = await signIn(server.url);
  const get = async (path: string) => {
    const response = await fetch(server.url + path, { headers, redirect: "error" });
    assert.equal(response.status, 200, path);
    return response.text();
  };
  const pages = await Promise.all(
    ["/sign-in", "/", "/runs", `/runs/${run.id}`, "/insights", "/settings"].map(get),
  );
  const assets = new Set(
    pages.flatMap((html) => html.match(/\/_next\/static\/[\w/.~-]+\.(js|css|woff2)/g) ?? []),
  );
  assert(assets.size > 0, "the pages name no script");
  await Promise.all([...assets].map(get));

  writeFileSync(
    join(home, "cli.tgz"),
    new Uint8Array(await (await fetch(`${server.url}/cli.tgz`)).arrayBuffer()),
  );
  await inHome`tar xzf cli.tgz`;
  assert.match((await inHome({ env })`node package/bin/countersign.js list`).stdout, /Add an index/);

  assert.match(await countersign("verify"), /Checked 1 run/);
  await inHome`node --input-type=module -e ${'import { createClient } from "countersign/client"; createClient();'}`;
  console.log(
    `The installed package reviewed a plan, and served ${pages.length} pages with ${assets.size} assets.`,
  );
} finally {
  await server.stop();
  await models.close();
}

const reached = new Set(readFileSync(calls, "utf8").trim().split("\n"));
assert.deepEqual(reached, new Set([server.url, models.url].map((url) => new URL(url).host)));
console.log("It connected to its own server and its reviewer, and to nothing else.");
