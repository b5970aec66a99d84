import { post } from "./post";
import type { Sender } from "./types";

function escaped(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

/** Slack needs `<!channel>` for a mention, but servers that copy its protocol take a bare `@channel`. */
function inert(text: string): string {
  return escaped(text).replaceAll("@", "@\u200B");
}

function plainSection(text: string) {
  return { type: "section", text: { type: "plain_text", text: inert(text), emoji: false } };
}

export const sendToSlack: Sender = (target, { subject, lines, links }, signal) => {
  const linked = links.map(({ label, url }) => `<${escaped(url)}|${label}>`).join("  ·  ");
  const body = {
    // What a notification shows, and all that a receiver without blocks does.
    text: [...[subject, ...lines].map(inert), linked].join("\n"),
    blocks: [
      ...[subject, ...lines].map(plainSection),
      { type: "section", text: { type: "mrkdwn", text: linked, verbatim: true } },
    ],
    unfurl_links: false,
    unfurl_media: false,
  };
  return post(target, JSON.stringify(body), {}, signal);
};
