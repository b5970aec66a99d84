import { connect } from "@/cli/connect";
import { coverageDetails, coverageHeadline, howToSign } from "@/cli/output/coverage-text";
import { paragraphs } from "@/cli/output/run-text";
import { print, printJson } from "@/cli/output/terminal";
import { parseFile } from "@/cli/plans/read-text";
import type { AttemptSource } from "@/client/coverage/attempts";
import { findCoverage } from "@/client/coverage/coverage";
import type { RangeOptions } from "@/client/coverage/range";
import { openReceipt, readPublicKey, receiptSource } from "@/client/coverage/receipts";
import { requireRepository } from "@/client/signing/find-checkout";
import { tryParseJson } from "@/server/protocol/text";
import type { Statement } from "@/server/protocol/work/receipt";

type SignedFlags = RangeOptions & { check?: string[]; receipt?: string[]; key?: string; json?: boolean };

const OFFLINE =
  "Checked against receipts, with no server. A receipt cannot know whether its signature has been revoked since.";

async function fromReceipts(
  files: string[] | undefined,
  keyFile: string | undefined,
): Promise<AttemptSource> {
  if (!files || !keyFile)
    throw new Error("--receipt and --key go together. `countersign receipt --public-key` prints the key.");
  const key = await parseFile(keyFile, readPublicKey);
  const statements: Statement[] = [];
  for (const file of files)
    statements.push(await parseFile(file, (text) => openReceipt(tryParseJson(text), key)));
  return receiptSource(statements);
}

export async function signed({ check, receipt, key, json, ...range }: SignedFlags): Promise<number> {
  const offline = Boolean(receipt || key);
  const source = offline ? await fromReceipts(receipt, key) : connect().attemptSource;
  const coverage = await findCoverage(await requireRepository(process.cwd()), source, range, check);
  if (json) printJson({ ...coverage, revocations_checked: !offline });
  else {
    print(coverageHeadline(coverage), coverage.signed ? "green" : "red");
    const advice = !coverage.signed && howToSign(coverage);
    const rest = paragraphs(coverageDetails(coverage), offline ? OFFLINE : advice);
    if (rest) print(`\n${rest}`);
  }
  return coverage.signed ? 0 : 1;
}

export async function receipt(
  id: string | undefined,
  { publicKey }: { publicKey?: boolean },
): Promise<number> {
  if (Boolean(id) === Boolean(publicKey)) throw new Error("Name a run, or give --public-key.");
  const client = connect();
  if (id) printJson(await client.getReceipt(id));
  else print((await client.getPublicKey()).public_key.trim());
  return 0;
}
