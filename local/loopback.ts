import type { Variables } from "./data-folder";

/** As `URL` spells hosts. A connection to an unspecified address, such as 0.0.0.0, also stays on this machine. */
const LOOPBACK =
  /^(?:(?:.+\.)?localhost\.?|127(?:\.\d+){3}|0\.0\.0\.0|\[::1?\]|\[::ffff:7f[\da-f]{2}:[\da-f]+\])$/;

export function isLoopback(address: URL | string): boolean {
  return LOOPBACK.test(new URL(address).hostname);
}

/** The settings that keep another program's calls to this machine, and to any of `addresses` on it, off the proxy. */
export function loopbackOffProxy(variables: Variables, addresses: (string | undefined)[] = []): Variables {
  const named = addresses.flatMap((address) =>
    address && URL.canParse(address) && isLoopback(address) ? new URL(address).hostname : [],
  );
  const given = [variables.no_proxy, variables.NO_PROXY].flatMap((list) => list?.split(",") ?? []);
  const hosts = new Set([...given, "localhost", "127.0.0.1", "::1", "[::1]", ...named].filter(Boolean));
  const list = hosts.has("*") ? "*" : [...hosts].join();
  return { no_proxy: list, NO_PROXY: list };
}
