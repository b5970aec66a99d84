import { randomUUID } from "node:crypto";
import http, { Agent, type ClientRequestArgs } from "node:http";
import https from "node:https";
import { connect, type Socket } from "node:net";
import type { Connection } from "@/local/connection";
import { readIfPresent } from "@/local/data-folder";
import { isLoopback } from "@/local/loopback";
import { PROOF_HEADER, PROOF_PATH, serverEnd, serverProof } from "@/local/server-proof";
import { WrongServer } from "./error";

/** Among a request's options. Until a connection is handed to the request, destroying the request does not reach it. */
export type WhileConnecting = { onConnecting(socket: Socket): void };

/** As Node's global agent keeps its connections. */
const KEEP_ALIVE = { keepAlive: true, timeout: 5000 };

function demandProof(socket: Socket, url: string, keyFile: string): Promise<void> {
  const challenge = randomUUID();
  const options = { createConnection: () => socket, headers: { connection: "keep-alive" } };
  return new Promise((resolve, reject) => {
    http
      .get(url + PROOF_PATH + challenge, options, (response) => {
        const key = readIfPresent(keyFile);
        const given = String(response.headers[PROOF_HEADER]).split(",");
        const places = [serverEnd(socket.remoteAddress, socket.remotePort), url];
        if (key && places.some((place) => given.includes(serverProof(key, challenge, place)))) {
          // The connection is free once this answer has been read.
          response.on("error", reject).on("end", resolve).resume();
        } else reject(new WrongServer(url));
      })
      .on("upgrade", () => reject(new WrongServer(url)))
      .on("error", (error: NodeJS.ErrnoException) =>
        // What answers in another protocol is no server of ours.
        reject(error.code?.startsWith("HPE_") ? new WrongServer(url) : error),
      );
  });
}

/** Hands a request only connections on which the server has proved itself. */
function provingAgent(url: string, keyFile: string): Agent {
  const agent = new Agent(KEEP_ALIVE);
  return Object.assign(agent, {
    createConnection(
      options: ClientRequestArgs & WhileConnecting,
      done: (error: Error | null, socket?: Socket) => void,
    ) {
      const target = { host: String(options.host), port: Number(new URL(url).port || 80), noDelay: true };
      const socket = connect(target);
      options.onConnecting(socket);
      demandProof(socket, url, keyFile).then(
        () => done(null, socket),
        (error) => {
          socket.destroy();
          done(error);
        },
      );
    },
  });
}

const agents = new Map<string, Agent>();

/** Undefined stands for Node's global agent, which follows the proxy settings where Node is told to. Ours never do. */
export function agentFor({ url, proofKeyFile }: Connection): Agent | undefined {
  if (!proofKeyFile && !isLoopback(url)) return undefined;
  const name = `${url} ${proofKeyFile}`;
  const agent =
    agents.get(name) ??
    (proofKeyFile ? provingAgent(url, proofKeyFile) : new (httpModule(url).Agent)(KEEP_ALIVE));
  agents.set(name, agent);
  return agent;
}

export function httpModule(url: string) {
  return url.startsWith("https:") ? https : http;
}
