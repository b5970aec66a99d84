import { lookup } from "node:dns";
import { isIP, type LookupFunction } from "node:net";
import ipaddr from "ipaddr.js";

const GLOBAL_IPV6 = ipaddr.parseCIDR("2000::/3");

export class PrivateAddress extends Error {
  constructor() {
    super(
      "This address is not public. A channel added on a page reaches private addresses only where the operator has set COUNTERSIGN_PRIVATE_CHANNELS=on.",
    );
  }
}

/** Anything unreadable counts as private, and so does IPv6 that only wraps an IPv4 address. */
export function isPublicAddress(address: string): boolean {
  if (!isIP(address) || !ipaddr.isValid(address)) return false;
  const parsed = ipaddr.parse(address);
  return parsed.range() === "unicast" && (parsed.kind() === "ipv4" || parsed.match(GLOBAL_IPV6));
}

export function hostOf(url: string): string {
  return new URL(url).hostname.replace(/^\[|\]$/g, "");
}

/** Node connects to a numeric host without a look-up, so `publicLookup` never sees it. */
export function isPrivateLiteral(host: string): boolean {
  return isIP(host) !== 0 && !isPublicAddress(host);
}

/** A socket connects to what this returns, so a name cannot pass the check and then resolve elsewhere. */
export const publicLookup: LookupFunction = (host, options, done) => {
  lookup(host, { ...options, all: true }, (error, found) => {
    if (error) return done(error, []);
    const [first] = found;
    if (!first || !found.every(({ address }) => isPublicAddress(address)))
      return done(new PrivateAddress(), []);
    return options.all ? done(null, found) : done(null, first.address, first.family);
  });
};
