import type { Transaction } from "@/server/db/locks";
import type { Ctx, Person } from "@/server/engine/calls/caller";
import { changeProject } from "@/server/features/team/change-project";
import { badField } from "@/server/protocol/request-error";
import type { Price, SetPricesInput } from "./wire/shapes";

export function loadPrices(tx: Transaction, project_id: string): Promise<Price[]> {
  return tx.price.findMany({
    where: { project_id },
    omit: { project_id: true },
    orderBy: { reviewer: "asc" },
  });
}

function describe(prices: Price[]): string {
  const each = prices.map(({ reviewer, input, output }) => `${reviewer} $${input} in, $${output} out`);
  return each.sort().join("; ") || "none";
}

/** Replaces the project's prices. They apply to all of its history. */
export async function setPrices(ctx: Ctx<Person>, { project_id, prices }: SetPricesInput) {
  const twice = prices.findIndex(
    (price, index) => prices.findIndex((one) => one.reviewer === price.reviewer) < index,
  );
  if (twice >= 0) throw badField(["prices", twice, "reviewer"], "Give each reviewer one price.");
  await changeProject(ctx, project_id, async (tx, audit) => {
    if (describe(await loadPrices(tx, project_id)) === describe(prices)) return;
    await tx.price.deleteMany({ where: { project_id } });
    await tx.price.createMany({ data: prices.map((price) => ({ ...price, project_id })) });
    const detail = `set the prices for a million tokens to ${describe(prices)}`;
    await audit("settings_changed", project_id, detail);
  });
  return { prices: await loadPrices(ctx.app.db.prisma, project_id) };
}
