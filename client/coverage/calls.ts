import { requireRepository } from "@/client/signing/find-checkout";
import type { CallOptions, Transport } from "@/client/transport";
import type { PublicKey, SearchResult } from "@/server/features/coverage/wire";
import type { EvidenceView } from "@/server/features/work/wire";
import { ROUTES } from "@/server/protocol/routes";
import type { Envelope } from "@/server/protocol/work/receipt";
import type { AttemptSource } from "./attempts";
import type { Coverage } from "./coverage";
import type { RangeOptions } from "./range";

export type CoverageOptions = RangeOptions & {
  /** Any folder in the checkout. The default is the current one. */
  folder?: string;
  /** Commands that must have passed in each run that counts. None is run. */
  checks?: string[];
};

export function coverageCalls({ call }: Transport) {
  const attemptSource: AttemptSource = {
    search: (input) => call<SearchResult>(ROUTES.coverage.search, input),
    filesOf: async ({ run_id: id, attempt }) =>
      (await call<EvidenceView>(ROUTES.work.evidence, { id, attempt })).observed.files,
  };
  return {
    attemptSource,
    getReceipt: (id: string, options?: CallOptions) =>
      call<Envelope>(ROUTES.coverage.receipt, { id }, options),
    getPublicKey: (options?: CallOptions) => call<PublicKey>(ROUTES.coverage.publicKey, {}, options),
    /** Whether signed work covers a checkout's whole change. It sends the names and ids of files, and no code. */
    async getCoverage({ folder = process.cwd(), checks, ...range }: CoverageOptions = {}): Promise<Coverage> {
      // Hooks load the client at every turn, and never need this.
      const { findCoverage } = await import("./coverage");
      return findCoverage(await requireRepository(folder), attemptSource, range, checks);
    },
  };
}
