import type { ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import { Download } from "@/server/engine/calls/download";
import { requestErrorOf } from "@/server/engine/calls/errors";
import { TooManyTries } from "@/server/features/accounts/limit-tries";
import { log, loggingWith } from "@/server/log";
import { ERROR_STATUS } from "@/server/protocol/request-error";
import { describeRequest, REQUEST_ID } from "./requests";

const logFields = (response: ServerResponse) => ({
  request_id: response.getHeader(REQUEST_ID),
  call: describeRequest(response.req),
});

/** A failure halfway cuts the connection, so that no client takes a part for the whole. */
function sendFile(response: ServerResponse, { file, text }: Download): void {
  response.writeHead(200, {
    "content-type": `${file.type}; charset=utf-8`,
    "content-disposition": `attachment; filename="${file.name}"`,
    "cache-control": "no-store",
  });
  pipeline(text, response).catch((error) =>
    log.warn({ ...logFields(response), err: error }, "A download was cut short"),
  );
}

export function sendJson(response: ServerResponse, status: number, body: unknown): void {
  if (body instanceof Download) {
    sendFile(response, body);
    return;
  }
  const json = JSON.stringify(body);
  response.writeHead(status, {
    "content-type": "application/json; charset=utf-8",
    "content-length": Buffer.byteLength(json),
    "cache-control": "no-store",
  });
  response.end(json);
}

export function sendError(response: ServerResponse, error: unknown): void {
  const refusal = loggingWith(logFields(response), () => requestErrorOf(error));
  if (response.headersSent) {
    response.destroy();
    return;
  }
  // A client that is still sending would see a reset instead of the answer.
  response.req.resume();
  if (refusal.code === "unauthorized") response.setHeader("www-authenticate", "Bearer");
  if (refusal.code === "rate_limited")
    response.setHeader("retry-after", refusal instanceof TooManyTries ? refusal.seconds : 1);
  sendJson(response, ERROR_STATUS[refusal.code], refusal);
}
