import { Webhook } from "standardwebhooks";
import { post } from "./post";
import type { Sender } from "./types";

export const sendToWebhook: Sender = (target, { id, type, at, data }, signal) => {
  const body = JSON.stringify({ type, timestamp: at.toISOString(), data });
  const now = new Date();
  const headers = {
    "webhook-id": id,
    "webhook-timestamp": String(Math.floor(now.getTime() / 1000)),
    "webhook-signature": new Webhook(target.secret ?? "").sign(id, now, body),
  };
  return post(target, body, headers, signal);
};
