import { setTimeout as sleep } from "node:timers/promises";
import { repeat } from "./figure";
import type { Lab, Site } from "./lab";
import { plan } from "./workload";

const REAL_RUNS = 100;

/** A search and Insights each bring their own tables up to date before they answer. */
export async function settle({ person }: Site): Promise<void> {
  await person.get("/runs?search=plan&limit=1");
  await person.get("/insights");
  await sleep(100);
}

/**
 * A server whose runs all wait for a person. One has the word "aardvark", and a tenth have "tithe". Half are on
 * `main` of the repository "shop", and the others name the folder "/site", with no branch. One is a rejected
 * plan on the branch "rare" of "shop", and one is on `main` of the repository "rare".
 */
export async function siteWith(lab: Lab, runs: number, variables = {}): Promise<Site> {
  const site = await lab.countersign(variables);
  const submit = (words: string, fields = {}) =>
    site.agent.post("/runs", {
      scope: "plan",
      plan: `${plan(500)} ${words}`,
      author: { model: "llama" },
      ...fields,
    });
  const on = (repository: string, branch: string) => ({
    scope: "full",
    checkout: { repository, branch, commit: null },
  });
  await repeat(REAL_RUNS, 1, (index) =>
    submit(index % 10 ? "" : "tithe", index % 2 ? on("shop", "main") : { repository: "/site" }),
  );
  await settle(site);
  await copyRuns(site, runs / REAL_RUNS - 1);
  await submit("", on("rare", "main"));
  const { id, revision, version } = await submit("", on("shop", "rare"));
  await site.person.post(`/runs/${id}/decisions`, {
    decision: "reject",
    revision,
    version,
    reason: "Not now.",
  });
  await submit("aardvark");
  await site.sql("VACUUM ANALYZE");
  await settle(site);
  return site;
}

/** Copies the rows that lists read, under older ids. Making each run through the API would take minutes. */
async function copyRuns({ sql }: Site, times: number): Promise<void> {
  const copies = ["runs", "inbox_items", "search_entries", "tallies"].map((table) => {
    const id = table === "runs" ? "id::text" : "run_id::text";
    const older = `lpad(to_hex(('x' || left(${id}, 8))::bit(32)::int - copy), 8, '0') || substr(${id}, 9)`;
    return `INSERT INTO ${table} SELECT copied.* FROM ${table} AS original, generate_series(1, ${times}) AS copy,
      json_populate_record(NULL::${table}, replace(to_json(original)::text, original.${id}, ${older.replaceAll(id, `original.${id}`)})::json) AS copied`;
  });
  await sql(copies.join(";"));
}
