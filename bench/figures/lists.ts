import assert from "node:assert";
import { type Figure, interleave, repeat, slowdown, timed } from "@/bench/lab/figure";
import type { Lab, Site } from "@/bench/lab/lab";
import { plan } from "@/bench/lab/workload";
import { settle } from "./loop";

const [FEW, MANY] = [100, 100_000];

/** The inbox and search, with every run waiting for a person. */
export async function lists(lab: Lab): Promise<Figure[]> {
  const [small, large] = [await siteWith(lab, FEW), await siteWith(lab, MANY)];
  const compare = async (name: string, path: string, least: number) => {
    const time = (site: Site) =>
      timed(async () => assert((await site.person.get(path)).items.length >= least));
    const samples = await interleave(
      { small: () => time(small), large: () => time(large) },
      lab.quick ? 41 : 201,
      30,
    );
    return slowdown(`${name} among 100,000 runs, times among 100`, samples, 2);
  };
  return [
    await compare("First inbox page", "/inbox", 50),
    await compare("Search for a word in one run", "/runs?search=aardvark", 1),
    await compare("Search for a word in a tenth of the runs", "/runs?search=tithe&limit=10", 10),
    await compare("Search for a word in every run", "/runs?search=phase", 50),
  ];
}

async function siteWith(lab: Lab, runs: number): Promise<Site> {
  const site = await lab.countersign();
  const submit = (words: string) =>
    site.agent.post("/runs", { scope: "plan", plan: `${plan(500)} ${words}` });
  await repeat(FEW, 1, (index) => submit(index % 10 ? "" : "tithe"));
  await settle(site);
  await copyRuns(site, runs / FEW - 1);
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
