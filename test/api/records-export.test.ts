import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { afterAll, beforeAll, expect, test } from "vitest";
import { CHAIN_START, nextLink } from "@/server/engine/store/events";
import { BadFile, seal } from "@/server/features/records/sealed-lines";
import { sha256 } from "@/server/protocol/digest";
import type { Json } from "@/test/harness/caller";
import { startTestServer, type TestServer } from "@/test/harness/in-process";
import { type MockModels, startMockModels } from "@/test/harness/models";
import { eventfulRun, ODD_TEXT, operatorOn, readWhole, scriptedJudge } from "@/test/records";
import { addProject, DEFAULT_PROJECT } from "@/test/team";

let models: MockModels;
let server: TestServer;
let operator: ReturnType<typeof operatorOn>;
let original: Json;
let file: string;
beforeAll(async () => {
  models = await startMockModels();
  models.script(scriptedJudge);
  server = await startTestServer(models.variables("compatible:llama-test"));
  operator = operatorOn(server.settings);
  original = await eventfulRun(server);
  file = await operator.export(original.id);
});
afterAll(() => server.stop().then(models.close));

const importFile = (text: string | Buffer) => operator.import(text, { project: DEFAULT_PROJECT });
const rowCounts = () =>
  server.app.db.query({
    text: "SELECT (SELECT count(*) FROM events) e, (SELECT count(*) FROM bodies) b, (SELECT count(*) FROM traces) t",
  });

type Parts = { events: Json[]; bodies: Json[] };

/** The export after `change`, with every hash made right again, as a forger would write it. */
async function forged(change: (parts: Parts) => unknown): Promise<string> {
  const [header, ...lines] = file
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const stored = lines.filter((line) => "body" in line);
  const parts = { events: lines.flatMap(({ event }) => event ?? []), bodies: stored.map(({ body }) => body) };
  change(parts);
  const refs = parts.bodies.map((body) => sha256(JSON.stringify(body) ?? ""));
  let hash = CHAIN_START;
  const events = parts.events.map((event, index) => {
    const data = JSON.stringify({ ...event, sequence: index + 1 }).replace(
      /[0-9a-f]{64}/g,
      (ref) => refs[stored.findIndex((line) => line.hash === ref)] ?? ref,
    );
    hash = nextLink(hash, data);
    return `{"hash":"${hash.toString("hex")}","event":${data}}`;
  });
  const bodies = parts.bodies.map((body, index) => JSON.stringify({ hash: refs[index], body }));
  let text = "";
  for await (const chunk of seal([JSON.stringify(header), ...events, ...bodies] as never)) text += chunk;
  return text;
}

test("an import is the same record under a new id, which approves nothing and asks for nobody", async () => {
  const id = await importFile(file);
  const [was, copy] = [await readWhole(server, original.id), await readWhole(server, id)];
  expect(copy.run).toMatchObject({
    status: "stopped",
    approved_revision: null,
    allowed_decisions: [],
    imported: { id: original.id, status: "parked" },
    findings: was.run.findings,
  });
  expect([copy.plans, copy.transcripts]).toEqual([was.plans, was.transcripts]);
  expect(copy.events.map(({ hash }) => hash).slice(0, -1)).toEqual(was.events.map(({ hash }) => hash));
  expect(copy.events.at(-1).type).toBe("run_imported");
  expect((await server.admin.get("/inbox")).items.map(({ run_id }) => run_id)).toEqual([original.id]);
  expect((await server.agent.send("POST", `/runs/${id}/plans`, { plan: "More" })).status).toBe(409);
  expect(
    (await server.admin.send("POST", `/traces/${id}_1/rewind`, { sequence: 9, reason: "Again" })).status,
  ).toBe(409);

  const twice = await importFile(`\uFEFF${(await operator.export(id)).replaceAll("\n", "\r\n")}`);
  expect((await server.admin.get(`/runs/${twice}`)).imported.id).toBe(original.id);
  expect((await operator.verify()).findings).toEqual([]);
});

test("the download is the same file, and only for the run's own project", async () => {
  const download = (headers: Json, query = "") =>
    fetch(`${server.url}/api/v1/runs/${original.id}/export${query}`, { headers });
  const response = await download(server.admin.headers);
  expect(response.headers.get("content-disposition")).toBe(`attachment; filename="run-${original.id}.jsonl"`);
  expect(await response.text()).toBe(file);
  expect(await (await download(server.agent.headers, "?format=markdown")).text()).toBe(
    await operator.export(original.id, "markdown"),
  );
  expect((await download((await addProject(server)).admin.headers)).status).toBe(404);
  await expect(operator.import(file)).rejects.toThrow("--project");
});

test("the Markdown record says who approved what, and agents' text makes no markup in it", async () => {
  const record = await operator.export(original.id, "markdown");
  for (const fact of [
    "**Approved:** revision 2, by admin",
    "### Round 1: request changes",
    "### F1: No way back",
    "**Review 1:** ASCEND",
    "# A careful plan",
  ]) {
    expect(record).toContain(fact);
  }
  const html = new MarkdownIt({ html: true }).render(record);
  expect(html).toContain("&lt;img src=x&gt; [a](http://example.com)");
  expect(html).not.toMatch(/<img|<a |<h\d>Heading|\0/);
  expect(html.match(/<h1>/g)).toHaveLength(1);
});

test("a file that is cut off or changed anywhere is refused whole", async () => {
  const before = await rowCounts();
  const bytes = Buffer.from(file.trimEnd());
  const place = fc.nat(bytes.length - 1);
  const damaged = fc.oneof(
    place.map((at) => bytes.subarray(0, at)),
    place.map((at) => Buffer.from(bytes).fill(bytes[at] ^ 1, at, at + 1)),
    fc.uint8Array().map((garbage) => Buffer.from(garbage)),
  );
  await fc.assert(
    fc.asyncProperty(damaged, async (bad) => void (await expect(importFile(bad)).rejects.toThrow(BadFile))),
    { seed: 7, numRuns: 80 },
  );
  expect(await rowCounts()).toEqual(before);
});

const eventOf = ({ events }: Parts, type: string) => events.find((event) => event.type === type);

test.each<[string, (parts: Parts) => unknown, string]>([
  [
    "sets a field that no event has",
    ({ events }) => Object.assign(events[0].run, { imported: { id: 1 } }),
    "not in the form",
  ],
  ["creates the run twice", ({ events }) => events.push(events[0]), "cannot follow"],
  ["is of a later version", ({ events }) => Object.assign(events[2], { v: 2 }), "not valid"],
  [
    "numbers a child as the root",
    (parts) => Object.assign(eventOf(parts, "children_delegated").children[0], { number: 0 }),
    "cannot follow",
  ],
  [
    "lacks a plan",
    (parts) => Object.assign(eventOf(parts, "plan_submitted").draft, { body: "0".repeat(64) }),
    "lacks a body",
  ],
  [
    "passes a plan off as a report",
    (parts) =>
      Object.assign(eventOf(parts, "report_filed").report, {
        body: eventOf(parts, "plan_submitted").draft.body,
      }),
    "not valid",
  ],
  [
    "names one large body many times",
    (parts) => {
      const big = "x".repeat(2 ** 20);
      parts.bodies.push(big);
      eventOf(parts, "plan_submitted").draft.attachments = Array(100).fill({
        name: "a",
        bytes: 1,
        body: sha256(JSON.stringify(big)),
      });
    },
    "too large to show",
  ],
])("a forged file that %s is refused", async (_, change, why) => {
  await expect(importFile(await forged(change))).rejects.toThrow(why);
});

/** Every place in a value, as its holder and its key. */
function placesIn(holder: Json): [Json, string][] {
  return holder && typeof holder === "object"
    ? Object.keys(holder).flatMap((key) => [[holder, key], ...placesIn(holder[key])] as [Json, string][])
    : [];
}

test("whatever is forged is refused, or else breaks no page and reaches no other run", async () => {
  const before = await readWhole(server, original.id);
  const odd = [
    null,
    -1,
    0,
    1,
    2,
    3,
    2 ** 31 - 1,
    2 ** 53 - 1,
    0.5,
    "",
    "\ud800",
    ODD_TEXT,
    original.id,
    [],
    {},
    true,
    "constructor",
  ];
  const edit = fc.record({
    kind: fc.nat(5),
    at: fc.noBias(fc.nat()),
    to: fc.noBias(fc.nat()),
    value: fc.constantFrom(...odd),
  });
  const outcomes = { refused: 0, imported: 0 };

  function apply(parts: Parts, { kind, at, to, value }: Json) {
    const { events } = parts;
    if (kind === 0) return events.splice(at % events.length, 1);
    if (kind === 1) return events.splice(to % events.length, 0, structuredClone(events[at % events.length]));
    const all = placesIn(kind === 2 ? parts.bodies : events);
    const alike = all.filter(([holder, key]) => typeof holder[key] === typeof value);
    const places = kind > 3 ? alike : all;
    const [holder, key] = places[at % places.length] ?? [{}, ""];
    holder[key] = structuredClone(value);
  }

  const property = fc.asyncProperty(fc.array(edit, { minLength: 1, maxLength: 2 }), async (edits) => {
    const text = await forged((parts) => edits.map((each) => apply(parts, each)));
    const id = await importFile(text).catch((error) => expect(error).toBeInstanceOf(BadFile));
    outcomes[typeof id === "string" ? "imported" : "refused"]++;
    if (typeof id !== "string") return;
    expect((await readWhole(server, id)).run).toMatchObject({
      id,
      status: "stopped",
      approved_revision: null,
    });
    await server.admin.get("/runs?limit=2");
    await operator.export(id, "markdown");
  });
  await fc.assert(property, { seed: 7, numRuns: Number(process.env.FORGERIES ?? 120), endOnFailure: true });
  expect(Math.min(outcomes.refused, outcomes.imported)).toBeGreaterThan(10);
  await server.admin.get("/runs?search=careful");
  expect(await readWhole(server, original.id)).toEqual(before);
  expect((await server.admin.get("/inbox")).items).toHaveLength(1);
  expect((await operator.verify()).findings).toEqual([]);
}, 300_000);
