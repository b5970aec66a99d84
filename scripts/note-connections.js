// Preloaded by check-package.ts: notes every TCP connection that a Node process tries, whichever library makes it.
import { appendFileSync } from "node:fs";
import { Socket } from "node:net";

const { connect } = Socket.prototype;
Socket.prototype.connect = function (...parameters) {
  const [target, host] = parameters.flat();
  const address = typeof target === "object" ? target : { port: target, host };
  const isLocalSocket = address.path || String(address.port).startsWith("/");
  if (!isLocalSocket) appendFileSync(process.env.CONNECTIONS_LOG, `${address.host}:${address.port}\n`);
  return connect.apply(this, parameters);
};
