import { pino } from "pino";

type Fault = Error & Record<string, unknown>;

/** Where a message may start to quote its input, as the database, JSON.parse and Zod all do. */
const QUOTING = /["`{[\n]|(?<!\w)'/;
const CREDENTIAL = /\b(cs[a-z]_|whsec_|Bearer )\S+|(?<=:\/\/)\S+/g;
/** Names from the schema or the system. A database error's `detail`, `where` and `meta` hold values. */
const SAFE_FIELDS = ["code", "syscall", "table", "column", "constraint", "routine"];

/** What went wrong and where, without any of the data that it went wrong on. */
export function describeError(error: unknown, depth = 0): object {
  if (!(error instanceof Error)) return { type: typeof error };
  const { name, message, stack = "", cause, meta } = error as Fault;
  const [unquoted = "", quoted] = message.trim().split(QUOTING, 2);
  const messageAt = stack.indexOf(message);
  const frames = messageAt < 0 ? [] : stack.slice(messageAt + message.length).split("\n");
  const inner = cause ?? (meta as { driverAdapterError?: unknown } | undefined)?.driverAdapterError;
  return {
    type: name,
    message: unquoted.slice(0, 300).replace(CREDENTIAL, "…") + (quoted === undefined ? "" : "…"),
    ...Object.fromEntries(SAFE_FIELDS.map((field) => [field, (error as Fault)[field]])),
    stack: frames.filter((line) => line.startsWith("    at ")).map((line) => line.trim()),
    cause: inner instanceof Error && depth < 3 ? describeError(inner, depth + 1) : undefined,
  };
}

let context: object | undefined;

/** Adds `fields` to whatever `work` logs before it returns. It costs nothing until something is logged. */
export function loggingWith<T>(fields: object, work: () => T): T {
  context = fields;
  try {
    return work();
  } finally {
    context = undefined;
  }
}

// A log that cannot be written, as on a full disk, must neither stop the server nor pile up in memory.
const destination = pino.destination({ dest: 2, sync: true, maxLength: 2 ** 20 }).on("error", () => {});

/** Structured lines on standard error. Keys, plans and replies never go here: log an error as `err`. */
export const log = pino(
  {
    base: null,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
    serializers: { err: (error) => describeError(error) },
    mixin: () => ({ ...context }),
  },
  destination,
);
