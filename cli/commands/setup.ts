import { confirm, isCancel, text } from "@clack/prompts";
import { isOursToStart, isUp, startBackgroundServer, stopBackgroundServer } from "@/cli/background";
import { connect } from "@/cli/connect";
import { AGENT_NAMES } from "@/cli/hook/agent";
import { note, print } from "@/cli/output/terminal";
import { isInteractive } from "@/cli/setup/allow-checks";
import { type Check, exitCodeFor } from "@/cli/setup/check";
import { checkHook } from "@/cli/setup/hook-checks";
import { applyChange, withoutHook } from "@/cli/setup/hook-settings";
import { chosenAgents, type Proposal, propose, type SetupFlags } from "@/cli/setup/proposal";
import { restoreSettings, saveSettings } from "@/cli/setup/saved-settings";
import { firstAdminVariables } from "@/cli/setup/server-variables";
import { askAboutWork, setUpRepository } from "@/cli/setup/work-setup";
import { type Checkout, openCheckout } from "@/client/evidence/checkout";
import type { Client } from "@/client/index";
import { notARepository } from "@/client/signing/find-checkout";
import { requireKey } from "@/client/transport";
import { HAS_SERVER } from "@/local/build";
import type { Connection } from "@/local/connection";
import { dataFolder, readIfPresent } from "@/local/data-folder";
import { checkReviewers, printCheck } from "./doctor";

async function remove(flags: SetupFlags): Promise<number> {
  const changes = (flags.agents ? chosenAgents(flags.agents) : AGENT_NAMES).flatMap(
    (name) => withoutHook(name) ?? [],
  );
  for (const change of changes) {
    applyChange(change);
    print(`Took the hook out of ${change.path}.`);
  }
  if (changes.length === 0) print("No hook was installed.");
  if (flags.agents) return 0;

  const restored = restoreSettings();
  if (restored.length > 0) print(`Put back as before: ${restored.join(", ")}.`);
  if (await stopBackgroundServer()) print("Stopped the background server.");
  print(`Runs and accounts stay in ${dataFolder().root}.`);
  return 0;
}

/** Undefined where the person says no. */
async function agree(
  given: SetupFlags,
  server: Connection,
  checkout: Checkout | undefined,
): Promise<Proposal | undefined> {
  const flags = isInteractive && !given.yes ? await askAboutWork(given, checkout) : given;
  if (!flags) return;
  let proposal = propose(flags, server, checkout);
  const [vendor] = proposal.spareVendors;
  if (vendor && isInteractive && !flags.yes && !flags.reviewers) {
    const model = await text({
      message: `There is a key for ${vendor}. Which of its models should review? (Enter for none)`,
    });
    if (isCancel(model)) return;
    const reviewers = [...proposal.reviewers.map(({ name }) => name), `${vendor}:${model?.trim()}`];
    if (model?.trim()) proposal = propose({ ...flags, reviewers }, server, checkout);
  }
  print(`${proposal.description}\n`);
  if (flags.yes) return proposal;
  if (!isInteractive)
    throw new Error("Nothing was changed. There is no terminal to ask in; add --yes to accept this.");
  return (await confirm({ message: "Set it up?" })) === true ? proposal : undefined;
}

/** False where a server that someone else runs still has the old settings. */
async function serveNewSettings(client: Client, changed: boolean): Promise<boolean> {
  if (!isOursToStart(client)) return true;
  if (changed) await stopBackgroundServer();
  if (await isUp(client)) return !changed;
  note("Starting the server…");
  await startBackgroundServer(client, firstAdminVariables(process.env));
  return true;
}

function showSignIn(url: string, hasAdmin: boolean, local: boolean): void {
  // Only a person may be given this link.
  const link = isInteractive && local && !hasAdmin && readIfPresent(dataFolder().firstAdminLink);
  if (link) print(`\nOpen this link to become the admin. It works once:\n  ${link}`);
  else if (hasAdmin) print(`\nThe inbox is at ${url} (or run \`countersign open\`).`);
  else
    print("\nNobody can sign in yet. Run `countersign setup` in a terminal to get the first admin's link.");
}

export async function setup(flags: SetupFlags): Promise<number> {
  if (flags.remove) return remove(flags);

  const client = connect();
  // The small command runs no server, so it must have been given one.
  if (!HAS_SERVER) requireKey(client.connection());
  const server = { ...client.connection(), local: HAS_SERVER && client.connection().local };
  // Hooks can be set up with no git, and from any folder.
  const checkout = await openCheckout(process.cwd()).catch((error) =>
    flags.check ? Promise.reject(error) : undefined,
  );
  if (flags.check && !checkout)
    throw new Error(`--check is for one repository. ${notARepository(process.cwd())}`);
  const proposal = await agree(flags, server, checkout);
  if (!proposal) throw new Error("Nothing was changed.");

  const changed = saveSettings(proposal.settings);
  proposal.files.forEach(applyChange);
  // Every new hook waits for Codex's trust, so that is the next step and no failure.
  const hooks = proposal.agents
    .map((agent) => checkHook(agent))
    .map((check): Check => (check.awaitsTrust ? { ...check, state: "warn" } : check));
  hooks.forEach(printCheck);
  const checksStart = await setUpRepository(proposal, checkout, client.connection());
  if (!flags.start) return checksStart ? exitCodeFor(hooks) : 2;

  const isCurrent = await serveNewSettings(client, changed);
  const status = await client.status();
  if (!isCurrent)
    print(
      "A server that you started is running with the old settings. Restart it, then run `countersign doctor`.",
      "yellow",
    );
  else if (status.reviewers.length > 0) note("Testing the reviewers…");
  const checks = isCurrent ? await checkReviewers(client, status) : [];
  checks.forEach(printCheck);
  showSignIn(status.url, status.has_admin, server.local);
  return checksStart ? exitCodeFor([...hooks, ...checks]) : 2;
}
