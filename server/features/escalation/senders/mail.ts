import { once } from "node:events";
import { connect } from "node:net";
import { hostOf, publicLookup } from "./addresses";
import type { Sender } from "./types";

/** The socket is ours, so that the address that was checked is the one connected to. */
async function publicSocket(url: string, signal: AbortSignal) {
  const { protocol, port } = new URL(url);
  const socket = connect({
    host: hostOf(url),
    port: Number(port || (protocol === "smtps:" ? 465 : 587)),
    lookup: publicLookup,
    signal,
  });
  await once(socket, "connect");
  return socket.on("error", () => undefined);
}

/** Left to itself, nodemailer logs in over plain text wherever STARTTLS is not offered, or was stripped on the way. */
function protectingLogin(address: string): string {
  const url = new URL(address);
  const hasLogin = url.username || url.password || /[?&]auth\./.test(url.search);
  if (hasLogin && !url.searchParams.has("requireTLS")) url.searchParams.set("requireTLS", "true");
  return url.href;
}

export const sendMail: Sender = async (target, { id, to, subject, lines, links }, signal) => {
  if (!to) return { outcome: "lasting", detail: "The project has nobody to write to." };
  const { createTransport } = await import("nodemailer");
  const connection = target.guarded ? await publicSocket(target.url, signal) : undefined;
  try {
    await createTransport({ url: protectingLogin(target.url), connection }).sendMail({
      from: target.from ?? undefined,
      to: { name: to.name, address: to.email },
      subject,
      messageId: `<${id}@countersign>`,
      headers: { "Auto-Submitted": "auto-generated" },
      text: [subject, ...lines, ...links.map(({ label, url }) => `${label}:\n${url}`)].join("\n\n"),
      signal,
    });
    return { outcome: "delivered", detail: "The mail server took it." };
  } catch (error) {
    const { responseCode, command } = error as { responseCode?: number; command?: string };
    if (!responseCode) throw error;
    const advice =
      command === "STARTTLS"
        ? " Nothing was sent, since it would have gone unencrypted. Use smtps://, or add ?requireTLS=false to the address to allow that."
        : "";
    const detail = `The mail server answered ${responseCode} to ${command}.${advice}`;
    return { outcome: responseCode >= 500 ? "lasting" : "passing", detail };
  } finally {
    connection?.destroy();
  }
};
