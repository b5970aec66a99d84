import { stripVTControlCharacters } from "node:util";
import { execa } from "execa";
import { quote } from "shell-quote";
import { afterAll, beforeAll, expect, test } from "vitest";
import { type Sandbox, sandbox } from "@/test/command";
import { ADMIN, KEY, signIn } from "@/test/harness/caller";
import { startTestServer, type TestServer } from "@/test/harness/in-process";
import { COMMAND, type Variables } from "@/test/harness/processes";
import { auditOf, tokenOf, welcome } from "@/test/team";

let server: TestServer;
let box: Sandbox;
beforeAll(async () => {
  server = await startTestServer({}, "embedded");
  box = sandbox({ COUNTERSIGN_DATA: server.settings.COUNTERSIGN_DATA });
});
afterAll(async () => {
  await server.stop();
  box.remove();
});

/** Runs the command on a terminal that util-linux's `script` makes, and answers its question. */
async function inTerminal(email: string, answer: string, variables: Variables = {}) {
  const command = quote([process.execPath, COMMAND, "recover", email]);
  const child = execa("script", ["-qec", command, "/dev/null"], {
    env: { ...box.env, ...variables },
    extendEnv: false,
    reject: false,
    timeout: 30_000,
  });
  child.stdout.once("data", () => child.stdin.write(answer));
  const { exitCode, stdout } = await child;
  return { exitCode, printed: stripVTControlCharacters(stdout) };
}

const recoveries = async () => (await auditOf(server.admin)).filter((line) => line.includes("operator"));
const onLinux = test.runIf(process.platform === "linux");

test("without a terminal, as in an agent's shell, it prints no link", async () => {
  expect(await box.run(["recover", ADMIN.email], { input: "y\n" })).toMatchObject({
    exitCode: 2,
    stdout: "",
    stderr: expect.stringContaining("interactive terminal"),
  });
});

onLinux("a key is not enough, and neither a no nor an unknown address makes a link", async () => {
  const withKey = { COUNTERSIGN_DATA: box.data, COUNTERSIGN_URL: server.url, COUNTERSIGN_KEY: KEY };
  expect(await inTerminal(ADMIN.email, "y", withKey)).toEqual({
    exitCode: 2,
    printed: expect.stringContaining("needs the server's secret"),
  });
  expect(await inTerminal(ADMIN.email, "n")).toEqual({
    exitCode: 2,
    printed: expect.stringContaining("Nothing was changed"),
  });
  expect(await inTerminal("else@example.com", "y")).toEqual({
    exitCode: 2,
    printed: expect.stringContaining("No account has the address"),
  });
  expect(await recoveries()).toEqual([]);
});

onLinux("beside a running server it prints an audited link that sets a password", async () => {
  const { exitCode, printed } = await inTerminal(ADMIN.email, "y");
  expect(exitCode).toBe(0);
  expect(await recoveries()).toEqual([`The server's operator made a recovery link for ${ADMIN.email}`]);

  const password = "a new password";
  await welcome(server.url, "recover", { token: tokenOf(/http\S+/.exec(printed)[0]), password });
  expect((await (await signIn(server.url, { ...ADMIN, password })).get("/me")).email).toBe(ADMIN.email);
});
