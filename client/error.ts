import { HAS_SERVER, VERSION } from "@/local/build";
import type { Connection } from "@/local/connection";
import { ERROR_STATUS, type Issue, type RequestErrorCode } from "@/server/protocol/request-error";
import { misfitText } from "@/server/protocol/versions";

/** The server's own codes, and those of calls that got no answer from it. */
export type ErrorCode = RequestErrorCode | "internal" | "unreachable" | "bad_response" | "no_key";

export class CountersignError extends Error {
  override readonly name = "CountersignError";
  readonly code: ErrorCode;
  readonly issues: Issue[];
  /** The HTTP status, where there was an answer. */
  readonly status: number | undefined;
  readonly retryAfterSeconds: number;

  constructor(
    fault: {
      code: ErrorCode;
      message: string;
      issues?: Issue[];
      status?: number;
      retryAfterSeconds?: number;
    },
    options?: ErrorOptions,
  ) {
    super(fault.message, options);
    this.code = fault.code;
    this.issues = fault.issues ?? [];
    this.status = fault.status;
    this.retryAfterSeconds = fault.retryAfterSeconds ?? 0;
  }
}

export function hasCode(error: unknown, ...codes: ErrorCode[]): error is CountersignError {
  return error instanceof CountersignError && codes.includes(error.code);
}

/** The server says only that it knows no such key. */
export const loginEnded = (url: string) =>
  `Your login to ${url} has ended: its key was revoked. Run \`countersign login\` again.`;

/** What listens at the address of this machine's server is something else. */
export class WrongServer extends CountersignError {
  constructor(url: string) {
    super({
      code: "unreachable",
      message: `Another program listens at ${url}: it cannot prove that it is this machine's Countersign server, so it was sent no key and no plan. Stop that program (or restart a Countersign server that is older than this command), or ${HAS_SERVER ? "move with `PORT=NUMBER countersign setup`" : "name your server with `countersign login URL`"}.`,
    });
  }
}

/** The server refuses this version of the command, or is from before servers said theirs. */
export class VersionMismatch extends CountersignError {
  constructor({ url, proofKeyFile }: Connection, server?: string) {
    const parts = server
      ? [misfitText(VERSION, server, url), HAS_SERVER && afterInstalling(Boolean(proofKeyFile))]
      : [
          `This command (${VERSION}) is newer than the server at ${url} (0.1, which sends no version), so nothing was done.`,
          "Upgrade the server, or use the command that came with it. If it is up to date, a proxy drops its Countersign-Version header.",
        ];
    super({
      code: "version_mismatch",
      message: parts.filter(Boolean).join(" "),
      status: ERROR_STATUS.version_mismatch,
    });
  }
}

/** The hooks of a full installation name its folder, and its own server may have run since before an upgrade. */
function afterInstalling(isOwnServer: boolean): string {
  return isOwnServer
    ? "Or restart this machine's server: `countersign stop` ends one in the background."
    : "Then run its `countersign setup`.";
}
