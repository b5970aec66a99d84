import { type Checkout, openCheckout } from "@/client/evidence/checkout";
import type { Connection } from "@/local/connection";
import { maySendCode } from "./allowances";

export const notARepository = (folder: string) =>
  `${folder} is not in a git repository, so no work can be observed there.`;

export async function requireRepository(folder: string): Promise<Checkout> {
  const checkout = await openCheckout(folder);
  if (!checkout) throw new Error(notARepository(folder));
  return checkout;
}

/** The checkout whose work may be sent to this server, or why there is none. */
export async function findCheckout(
  folder: string,
  connection: Connection,
  sendCode = false,
): Promise<Checkout | string> {
  const checkout = await openCheckout(folder);
  if (!checkout) return notARepository(folder);
  if (sendCode || maySendCode(checkout, connection)) return checkout;
  return `This repository's code may not be sent to ${connection.url}. A person turns that on with \`countersign checks enable\`.`;
}

export async function requireCheckout(...given: Parameters<typeof findCheckout>): Promise<Checkout> {
  const found = await findCheckout(...given);
  if (typeof found === "string") throw new Error(found);
  return found;
}
