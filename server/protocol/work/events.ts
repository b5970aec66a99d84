import { z } from "zod";
import { PersonRef } from "@/server/protocol/actor";
import { defineEvent, named, noBodies } from "@/server/protocol/define-event";
import { Exchange } from "@/server/protocol/run/records";
import { Count, Sha256 } from "@/server/protocol/stored-fields";
import { plural } from "@/server/protocol/text";
import * as record from "./records";

const MOST_OWNERS = 1000;

/** What each does to the run is in evolve-work.ts. */
export const WORK_EVENTS = [
  defineEvent("direction_added", {
    fields: { direction: record.Direction.omit({ created_at: true }) },
    wording: () => "passed on what the user said",
    bodies: ({ direction }) => named("text", direction.body),
    newVersion: false,
  }),
  defineEvent("work_started", {
    fields: {
      base: record.Base,
      checks: record.CheckCommands,
      inherits: record.InheritedRuns,
      carried: Count,
    },
    wording: ({ checks }) => `started the work, with ${plural(checks.length, "check")}`,
    bodies: noBodies,
    newVersion: false,
  }),
  defineEvent("checklist_requested", {
    fields: { revision: Count },
    wording: () => "asked a model for the checklist",
    bodies: noBodies,
    newVersion: false,
  }),
  defineEvent("checklist_frozen", {
    fields: { revision: Count, body: Sha256, exchange: Exchange.nullable() },
    wording: ({ revision, exchange }) =>
      exchange ? `wrote the checklist of revision ${revision}` : "went on with the standing checklist",
    bodies: ({ body, exchange }) => [
      ...named("checklist", body),
      ...named("transcript", exchange?.transcript),
    ],
    newVersion: false,
  }),
  defineEvent("claim_filed", {
    fields: { body: Sha256 },
    wording: () => "reported, which is kept as a claim",
    bodies: ({ body }) => named("report", body),
    newVersion: false,
  }),
  defineEvent("evidence_filed", {
    fields: { submission: record.Submission, checks: record.CheckCommands },
    wording: ({ submission }) => `collected the evidence: ${plural(submission.files, "changed file")}`,
    bodies: ({ submission }) => named("evidence", submission.evidence),
    newVersion: false,
  }),
  defineEvent("earlier_work_found", {
    fields: { inherits: record.InheritedRuns },
    wording: ({ inherits }) => `found the work of ${plural(inherits.length, "earlier run")} in the change`,
    bodies: noBodies,
    newVersion: false,
  }),
  defineEvent("owners_added", {
    fields: { owners: z.array(PersonRef).max(MOST_OWNERS) },
    wording: () => "noted whose agents did the work",
    bodies: noBodies,
    newVersion: false,
  }),
  defineEvent("work_repeated", {
    fields: { attempt: Count },
    wording: ({ attempt }) => `sent the work of attempt ${attempt} again, unchanged`,
    bodies: noBodies,
    newVersion: false,
  }),
  defineEvent("check_waived", {
    fields: record.Waiver.pick({ command: true, reason: true }).shape,
    wording: () => "waived a check",
    bodies: noBodies,
    newVersion: false,
  }),
  defineEvent("item_waived", {
    fields: record.ItemWaiver.omit({ by: true, created_at: true }).shape,
    wording: () => "waived an item of the checklist",
    bodies: noBodies,
    newVersion: false,
  }),
  defineEvent("work_refusal_recalled", {
    fields: { refusal: record.WorkRefusal },
    wording: () => "found that a person has refused this work before",
    bodies: noBodies,
    newVersion: false,
  }),
  defineEvent("work_signed", {
    fields: { attempt: Count },
    wording: ({ attempt }) => `signed the work of attempt ${attempt}`,
    bodies: noBodies,
    newVersion: false,
  }),
  defineEvent("signature_revoked", {
    fields: { attempt: Count },
    wording: ({ attempt }) => `revoked the signature on attempt ${attempt}`,
    bodies: noBodies,
    newVersion: true,
  }),
];

export type WorkEvent = z.infer<(typeof WORK_EVENTS)[number]["schema"]>;
