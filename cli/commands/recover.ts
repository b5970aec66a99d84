import { confirm } from "@clack/prompts";
import { print } from "@/cli/output/terminal";
import { exchange, readJson } from "@/client/http";
import { type Connection, connectionWithoutLogin } from "@/local/connection";
import { dataFolder, readIfPresent, readVariables } from "@/local/data-folder";
import { RECOVERY_MINUTES, recoveryToken } from "@/local/recovery-token";

type TrpcAnswer = { result?: object; error?: { message: string } };

/** The server's secret is the operator's authority. No key is read or sent. */
function serverSecret(local: boolean): string {
  const secret =
    readVariables().COUNTERSIGN_SECRET ?? (local ? readIfPresent(dataFolder().secret) : undefined);
  if (secret) return secret;
  throw new Error(
    "This needs the server's secret. Run it on the server's machine, as its user, with its COUNTERSIGN_DATA or COUNTERSIGN_SECRET.",
  );
}

/** Has the server check the link and write it into the audit log. */
async function announce(server: Connection, token: string): Promise<void> {
  const request = {
    method: "POST",
    path: "/api/trpc/session.invitation",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ token }),
    limitMs: 15_000,
  };
  const answer = (await exchange(server, request, readJson)) as TrpcAnswer | undefined;
  if (!answer?.result)
    throw new Error(answer?.error?.message ?? `${server.url} is not a Countersign server.`);
}

export async function recover(email: string): Promise<number> {
  // An agent's shell has no terminal, and the link is as good as the account's password.
  if (!process.stdin.isTTY || !process.stdout.isTTY) {
    throw new Error("Only a person can recover an account. Run this in an interactive terminal.");
  }
  const server = connectionWithoutLogin();
  const secret = serverSecret(server.local);
  const message = `Make a link that sets a new password for ${email}? It goes into the audit log.`;
  if ((await confirm({ message, initialValue: false })) !== true) throw new Error("Nothing was changed.");

  const token = recoveryToken(secret, email, Date.now());
  await announce(server, token);
  print(
    `Open this link within ${RECOVERY_MINUTES} minutes. It works once:\n  ${server.url}/welcome#${token}`,
  );
  return 0;
}
