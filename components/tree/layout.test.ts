import fc from "fast-check";
import { expect, test } from "vitest";
import { type Branch, layOut, withCounts, withPathOpen } from "./layout";

test("rows are those of a walk through the open branches", () => {
  const nodes = fc.array(fc.record({ parent: fc.nat(), open: fc.boolean() }), { maxLength: 60 });
  fc.assert(
    fc.property(nodes, (drawn) => {
      const branches = new Map<string, Branch>([["0", { parent: null, ordinal: 0, open: true, total: 0 }]]);
      drawn.forEach(({ parent: pick, open }, index) => {
        const parent = String(pick % (index + 1));
        branches.set(String(index + 1), { parent, ordinal: branches.get(parent).total++, open, total: 0 });
      });
      const walk = (id: string, depth: number) => {
        const { parent, ordinal, open } = branches.get(id);
        const children = [...branches].filter(([, branch]) => open && branch.parent === id);
        return [{ parent, ordinal, depth }, ...children.flatMap(([child]) => walk(child, depth + 1))];
      };
      const expected = walk("0", 0);

      const layout = layOut("0", branches);

      expect(Array.from({ length: layout.rows }, (_, row) => layout.placeAt(row))).toEqual(expected);
      expect(expected.map(layout.rowOf)).toEqual(expected.map((_, row) => row));
    }),
    { seed: 7 },
  );
});

test("a link finds its row from the ordinals alone", () => {
  const path = [
    { id: "root", ordinal: 0 },
    { id: "a", ordinal: 99_999 },
    { id: "b", ordinal: 4 },
  ];

  const layout = layOut("root", withPathOpen(new Map(), path));

  expect(layout.rowOf({ parent: "a", ordinal: 4 })).toBe(100_005);
});

test("an older answer does not shrink a branch, but the past does", () => {
  const root = { id: "root", parent: null, ordinal: 0 };
  const branches = withCounts(new Map(), [{ ...root, total: 9 }], undefined, true);

  expect(withCounts(branches, [{ ...root, total: 7 }], undefined, true)).toBe(branches);
  expect(withCounts(branches, [{ ...root, total: 2 }], 5, true).get("root").total).toBe(2);
});
