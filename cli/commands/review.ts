import { dirname } from "node:path";
import { connect } from "@/cli/connect";
import { type ReportFlags, report, waitAndReport, waitWithNotes } from "@/cli/output/report";
import { note } from "@/cli/output/terminal";
import { stillOpen } from "@/cli/output/work-text";
import { citedAttachments, namedAttachments } from "@/cli/plans/attachments";
import { type PlanFile, readPlanFile } from "@/cli/plans/plan-file";
import { findRepository } from "@/cli/plans/repository";
import { readThread, restartThread } from "@/cli/plans/thread";
import { describeCheckout, describePlace } from "@/client/evidence/checkout";
import { maskSecrets } from "@/client/evidence/mask";
import { hasCode, hasEnded, outcomeOf, type Run, revisionOf } from "@/client/index";
import { requireCheckout } from "@/client/signing/find-checkout";
import { knownRuns, underWay } from "@/client/signing/known-runs";
import { sendBase, takeBase } from "@/client/signing/start";
import { readTracked, saveTracked } from "@/client/signing/tracked-runs";
import type { Attachment, Rebuttal } from "@/server/protocol/run/inputs";

export type ReviewFlags = ReportFlags & {
  new?: boolean;
  run?: string;
  externalId?: string;
  author?: string;
  title?: string;
  attach?: true | string[];
  rebut?: Rebuttal[];
  escalate?: string;
  maxRounds?: number;
  work?: boolean;
  request?: string;
};

async function gather(attach: true | string[], file: PlanFile, repository?: string): Promise<Attachment[]> {
  if (attach !== true) return namedAttachments(attach, repository);
  if (!repository)
    throw new Error("--attach without files needs a git repository. Name the files to attach.");
  const { attachments, skipped } = await citedAttachments(file.plan, repository, file.path);
  for (const sentence of skipped) note(`Left out. ${sentence}`);
  return attachments;
}

export async function review(path: string, flags: ReviewFlags): Promise<number> {
  const file = await readPlanFile(path, flags.title);
  const { plan } = file;
  const repository = (file.path && findRepository(dirname(file.path))) ?? findRepository(process.cwd());
  const attachments = flags.attach && (await gather(flags.attach, file, repository));
  if (attachments) note(`Attached: ${attachments.map(({ name }) => name).join(", ") || "nothing"}`);

  const client = connect();
  const checkout = flags.work ? await requireCheckout(process.cwd(), client.connection()) : undefined;
  const identity = checkout ? `work:${file.identity}` : file.identity;
  const external_id = flags.externalId ?? (flags.new ? restartThread : readThread)(identity).external_id;
  const findRun = () => (flags.run ? client.getRun(flags.run) : client.findRun(external_id));

  // Another plan must not buy fresh attempts for work that has been sent back.
  const others = checkout ? underWay(await knownRuns(client, checkout)) : [];
  const tried = others.find(
    ({ run, attempts }) => attempts.length > 0 && run.external_id !== external_id && run.id !== flags.run,
  );
  if (tried) throw new Error(stillOpen(tried));

  async function submit(): Promise<Run> {
    const submission = { plan, attachments, rebuttals: flags.rebut };
    if (flags.run) return client.submitPlan(flags.run, submission);
    const settings = {
      title: flags.title,
      author: { model: flags.author },
      max_review_rounds: flags.maxRounds,
      request: flags.request && maskSecrets(flags.request),
      planned_in: checkout ? undefined : await describePlace(repository),
      ...(checkout && {
        scope: "full" as const,
        repository: checkout.root,
        checkout: await describeCheckout(checkout),
      }),
    };
    return client.createRun({ scope: "plan", external_id, repository, ...settings, ...submission });
  }

  async function escalate(reason: string): Promise<Run> {
    // Sending a refused text again would count as a repeat, so only new text is submitted first.
    const earlier = await findRun();
    const run = earlier && revisionOf(earlier, plan) ? earlier : await submit();
    return run.status === "active" ? client.escalate(run.id, { reason }) : run;
  }

  let run: Run;
  try {
    run = await (flags.escalate ? escalate(flags.escalate) : submit());
  } catch (error) {
    const standing = hasCode(error, "not_allowed") ? await findRun() : undefined;
    if (!standing || (standing.status !== "parked" && !hasEnded(standing))) throw error;
    const why = hasEnded(standing)
      ? "has ended"
      : "is parked, and takes no new revision until a person decides";
    note(`This text was not submitted: the run ${why}. For unrelated work, use --new.`);
    // `wait` would give the verdict on the earlier text.
    const named = flags.run
      ? ` --run ${flags.run}`
      : flags.externalId
        ? ` --external-id ${flags.externalId}`
        : "";
    const again = `Once a person has decided, submit this text: countersign review ${path}${named}${flags.work ? " --work" : ""}`;
    const advice = hasEnded(standing) ? undefined : again;
    if (advice && flags.json) note(advice);
    return report(await client.resultFor(standing, plan), flags.json, advice);
  }

  if (outcomeOf(run) === "changes_requested") {
    const rebuttals = flags.rebut ? " Rebuttals travel only with a changed plan." : "";
    note(`This text has already been reviewed, so no new round was started.${rebuttals}`);
  }
  if (!checkout) return waitAndReport(client, run, flags, plan);

  // Taken with each new text, so that `finish` has one if the approval comes after this command has given up.
  const known = readTracked(checkout, run.id);
  const keeps = known && (known.started || known.revision === run.revision);
  if (!keeps)
    saveTracked(checkout, { id: run.id, revision: run.revision, ...(await takeBase(client, checkout)) });
  const decided = await waitWithNotes(client, run, flags);
  if (outcomeOf(decided) === "approved")
    await (keeps ? sendBase(client, checkout, known) : client.startWork(run.id));
  return report(await client.resultFor(decided, plan), flags.json);
}
