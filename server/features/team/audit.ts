import { stringify } from "csv-stringify/sync";
import type { AuditEntry as AuditRow } from "@/server/db/generated/client";
import { authorizeProject, type Ctx } from "@/server/engine/calls/caller";
import { toPage } from "@/server/engine/calls/page";
import { newestFirst } from "./newest-first";
import { AUDIT_ACTIONS, type AuditInput, AuditTopic, type AuditView } from "./wire";

const TOPICS = new Map<string, AuditTopic>(
  Object.entries(AUDIT_ACTIONS).flatMap(([topic, actions]) =>
    actions.map((action) => [action, AuditTopic.parse(topic)] as const),
  ),
);
const COLUMNS = ["at", "actor_name", "actor_id", "topic", "action", "target", "detail", "id"];

function auditView({ project_id: _, at, ...entry }: AuditRow): AuditView {
  return { ...entry, at: at.toISOString(), topic: TOPICS.get(entry.action) ?? "decisions" };
}

export async function listAudit(ctx: Ctx, input: AuditInput) {
  authorizeProject(ctx, input.project_id);
  const { topic, limit } = input;
  const action =
    topic === "decisions" ? { notIn: [...TOPICS.keys()] } : topic ? { in: [...AUDIT_ACTIONS[topic]] } : {};
  const rows = await ctx.app.db.prisma.auditEntry.findMany(newestFirst(input, { action }));
  return toPage(rows, limit, auditView, ({ id }) => id);
}

/** Where the list separator is a semicolon, a spreadsheet starts new cells inside our quoted ones. */
const INNER_FORMULA = /[;\t\r\n][ "]*(?=[=+\-@＝＋－＠])/g;

/** One page of the file. The first has the header, so the pages in order are the whole. */
export async function exportAudit(ctx: Ctx, input: AuditInput) {
  const { items, next_cursor } = await listAudit(ctx, input);
  const csv = stringify(items, {
    columns: COLUMNS,
    header: !input.cursor,
    bom: !input.cursor,
    record_delimiter: "windows",
    quoted_string: true,
    escape_formulas: true,
    cast: { string: (text) => text.replace(INNER_FORMULA, "$&'") },
  });
  return { csv, next_cursor };
}
