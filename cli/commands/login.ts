import { hostname } from "node:os";
import { getApproval } from "@/cli/login/approval";
import { serverOf, statusOf } from "@/cli/login/calls";
import { endLogin, readableLogin } from "@/cli/login/earlier-login";
import { note, oneLine, print } from "@/cli/output/terminal";
import { connectionOf, findConnection, isOwnServer, parseAddress } from "@/local/connection";
import { saveLogin } from "@/local/login";
import { isLoopback } from "@/local/loopback";
import { KEY_PREFIX, randomSecret } from "@/local/random-secret";
import { sha256 } from "@/server/protocol/digest";

type LoginFlags = { name?: string; open: boolean };

function serverAddress(given: string): URL {
  const address = parseAddress(given);
  if (address.pathname !== "/") note(`Using ${address.origin}: a server's address has no path.`);
  if (address.protocol === "http:" && !isLoopback(address))
    note(
      `Warning: ${address.origin} is not HTTPS. Anyone on the network can read your password, your key and your source code.`,
    );
  return address;
}

export async function login(given: string | undefined, flags: LoginFlags): Promise<number> {
  const earlier = readableLogin();
  const named = given ?? (earlier && connectionOf(earlier).url);
  if (!named) throw new Error("Name your team's server: countersign login https://countersign.example.com");
  const address = serverAddress(named);
  const made = { url: address.origin, key: randomSecret(KEY_PREFIX), own: isOwnServer(address) };
  const server = await serverOf(made);
  const device = flags.name ?? hostname().slice(0, 64);
  await getApproval(server, { key_hash: sha256(made.key), device }, flags.open);
  saveLogin(made);
  if (earlier) await endLogin(earlier);

  const { person, project } = await statusOf(server);
  const who = `${oneLine(person?.name ?? "")}, in the project ${oneLine(project.name)}`;
  print(`Logged in to ${server.url} as ${who}.`, "green");
  if (!findConnection().personal)
    print(
      "COUNTERSIGN_URL or COUNTERSIGN_KEY is set in this shell, and overrides the login. Unset both.",
      "yellow",
    );
  if (!earlier) print("Next, in a repository of yours: countersign setup");
  return 0;
}
