import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer, text } from "node:stream/consumers";
import PostalMime, { type Email } from "postal-mime";
import { SMTPServer } from "smtp-server";
import type { Json } from "./harness/caller";

export const WEBHOOK_SECRET = `whsec_${Buffer.from("a signing secret of 32 bytes....").toString("base64")}`;

export type Post = { path: string; headers: IncomingHttpHeaders; raw: string; body: Json; at: number };
type Answer = (post: Post, response: ServerResponse) => void;

/** An HTTP server and a mail server on loopback, which keep all that they are sent. */
export async function startReceivers() {
  const posts: Post[] = [];
  const mails: (Email & { recipients: string[] })[] = [];
  const logins: string[] = [];
  const accept: Answer = (_, response) => response.end("ok");
  const script = { http: accept, smtp: (_: Email): number | null => null };

  const http = createServer(async (request, response) => {
    const raw = await text(request);
    const post = { path: request.url, headers: request.headers, raw, body: JSON.parse(raw), at: Date.now() };
    posts.push(post);
    script.http(post, response);
  });
  const smtp = new SMTPServer({
    authOptional: true,
    allowInsecureAuth: true,
    onAuth({ username, password }, _, done) {
      logins.push(`${username}:${password}`);
      done(null, { user: username });
    },
    disabledCommands: ["STARTTLS"],
    disableReverseLookup: true,
    closeTimeout: 50,
    async onData(stream, session, done) {
      const mail = await PostalMime.parse(await buffer(stream));
      mails.push({ ...mail, recipients: session.envelope.rcptTo.map(({ address }) => address) });
      const responseCode = script.smtp(mail);
      done(responseCode ? Object.assign(new Error("Scripted failure"), { responseCode }) : null);
    },
  }).on("error", () => undefined);
  await Promise.all([
    once(http.listen(0, "127.0.0.1"), "listening"),
    once(smtp.listen(0, "127.0.0.1"), "listening"),
  ]);
  const url = `http://127.0.0.1:${(http.address() as AddressInfo).port}`;
  const smtpUrl = `smtp://127.0.0.1:${(smtp.server.address() as AddressInfo).port}`;

  return {
    url,
    smtpUrl,
    posts,
    mails,
    /** The mail server offers no STARTTLS, so these came in the clear. */
    logins,
    /** `smtp` returns the code to refuse a mail with. */
    script,
    variables: {
      COUNTERSIGN_WEBHOOK_URL: `${url}/hook`,
      COUNTERSIGN_WEBHOOK_SECRET: WEBHOOK_SECRET,
      COUNTERSIGN_SLACK_URL: `${url}/slack`,
      SMTP_URL: smtpUrl,
    },
    /** What each channel was sent about one run. */
    about: ({ id }: { id: string }) => ({
      hooks: posts.filter(({ path, raw }) => path === "/hook" && raw.includes(id)),
      slack: posts.filter(({ path, raw }) => path === "/slack" && raw.includes(id)),
      mails: mails.filter((mail) => mail.text.includes(id)),
    }),
    reset() {
      posts.length = 0;
      mails.length = 0;
      logins.length = 0;
      Object.assign(script, { http: accept, smtp: () => null });
    },
    async close() {
      http.close().closeAllConnections();
      await new Promise<void>((resolve) => smtp.close(resolve));
    },
  };
}

export type Receivers = Awaited<ReturnType<typeof startReceivers>>;
