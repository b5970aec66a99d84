import { stripVTControlCharacters } from "node:util";
import type { Variables } from "@/local/data-folder";
import { loopbackOffProxy } from "@/local/loopback";
import { secretValues, valueHider } from "@/local/secret-values";
import { VENDOR_VARIABLES } from "@/local/vendor-variables";
import { MASK, maskCredentials } from "@/server/protocol/review/mask";
import { headline } from "@/server/protocol/text";

const SERVERS_OWN = /^(?:COUNTERSIGN_|BETTER_AUTH_|DATABASE_URL$|SMTP_URL$|PG[A-Z]+$|POSTGRES_)/;

/** A reviewer's environment: the user's, without the server's settings and the `withheld` vendors' keys. */
export function childEnvironment(variables: Variables, withheld: string[]): Variables {
  const kept = Object.entries(variables).filter(
    // Claude Code refuses to start where CLAUDECODE says that it is inside itself.
    ([name]) => !SERVERS_OWN.test(name) && !withheld.includes(name) && name !== "CLAUDECODE",
  );
  const addresses = Object.values(VENDOR_VARIABLES).map(({ address }) => variables[address]);
  return {
    ...Object.fromEntries(kept),
    ...loopbackOffProxy(variables, addresses),
    COUNTERSIGN_REVIEWING: "1",
  };
}

/** Makes one short, safe line of whatever a vendor or a program said. */
export function causeCleaner(variables: Variables): (text: string) => string {
  const hide = valueHider(secretValues(variables), MASK);
  return (text) => {
    const line = maskCredentials(hide(stripVTControlCharacters(text)))
      .replace(/[\s\p{Cc}]+/gu, " ")
      .trim();
    // A program's last words usually hold the cause.
    return line.length > 500 ? `${headline(line, 200)} ${line.slice(-300).toWellFormed()}` : line;
  };
}
