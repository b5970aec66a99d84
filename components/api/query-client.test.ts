import { expect, test } from "vitest";
import { touchedBy } from "./query-client";

const [RUN, OTHER] = [crypto.randomUUID(), crypto.randomUUID()];
const query = (id: string, pages = 1) => ({
  queryKey: [["traces", "children"], { input: { id } }],
  state: { data: { pages: Array(pages) } },
});

test("a run's change reaches the queries of its traces, except a list that was scrolled far", () => {
  const queries = [query(RUN), query(`${RUN}_7`), query(`${RUN}_0`, 4), query(`${OTHER}_7`)];
  expect(queries.map(touchedBy({ run_ids: [RUN], inbox: false }))).toEqual([true, true, false, false]);
});
