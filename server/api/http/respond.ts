import type { ServerResponse } from "node:http";
import { refusalOf } from "@/server/api/errors";
import { REFUSAL_STATUS } from "@/server/protocol/refusal";

export function sendJson(response: ServerResponse, status: number, body: unknown): void {
  const json = JSON.stringify(body);
  response.writeHead(status, {
    "content-type": "application/json; charset=utf-8",
    "content-length": Buffer.byteLength(json),
    "cache-control": "no-store",
  });
  response.end(json);
}

export function sendRefusal(response: ServerResponse, error: unknown): void {
  const refusal = refusalOf(error);
  if (response.headersSent) {
    response.destroy();
    return;
  }
  // A client that is still sending would see a reset instead of the answer.
  response.req.resume();
  if (refusal.code === "unauthorized") response.setHeader("www-authenticate", "Bearer");
  sendJson(response, REFUSAL_STATUS[refusal.code], refusal);
}
