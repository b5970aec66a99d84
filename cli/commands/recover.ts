import { confirm } from "@clack/prompts";
import { createTRPCClient, httpLink, TRPCClientError } from "@trpc/client";
import { print } from "@/cli/output/terminal";
import { findConnection } from "@/local/connection";
import { dataFolder, readIfPresent, readVariables } from "@/local/data-folder";
import { RECOVERY_MINUTES, recoveryToken } from "@/local/recovery-token";
import type { AppRouter } from "@/server/api/router-type";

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
async function announce(url: string, token: string): Promise<void> {
  const server = createTRPCClient<AppRouter>({ links: [httpLink({ url: `${url}/api/trpc` })] });
  await server.session.invitation
    .mutate({ token }, { signal: AbortSignal.timeout(15_000) })
    .catch((error) => {
      if (error instanceof TRPCClientError && error.data) throw error;
      throw new Error(`No server answers at ${url}. Start it with \`countersign serve\`.`);
    });
}

export async function recover(email: string): Promise<number> {
  // An agent's shell has no terminal, and the link is as good as the account's password.
  if (!process.stdin.isTTY || !process.stdout.isTTY) {
    throw new Error("Only a person can recover an account. Run this in an interactive terminal.");
  }
  const { url, local } = findConnection();
  const secret = serverSecret(local);
  const message = `Make a link that sets a new password for ${email}? It goes into the audit log.`;
  if ((await confirm({ message, initialValue: false })) !== true) throw new Error("Nothing was changed.");

  const token = recoveryToken(secret, email, Date.now());
  await announce(url, token);
  print(`Open this link within ${RECOVERY_MINUTES} minutes. It works once:\n  ${url}/welcome#${token}`);
  return 0;
}
