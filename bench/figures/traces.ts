import assert from "node:assert";
import { type Figure, interleave, slowdown, timed } from "@/bench/lab/figure";
import type { Lab } from "@/bench/lab/lab";
import { delegate, tree } from "@/bench/lab/workload";
import { report } from "@/test/work";

/** Whether a command's cost follows the size of its run. */
export async function traces(lab: Lab): Promise<Figure[]> {
  const { variables } = await lab.model();
  const figures: Figure[] = [];
  for (const kind of ["server", "embedded"] as const) {
    const { agent } = await lab.countersign(variables, kind);
    const cycle = (parent: string) =>
      timed(async () => {
        const [child] = await delegate(agent, parent, 1);
        const { status } = await agent.post(`/traces/${child}/report`, {
          attempt: 1,
          report: report(),
          wait: 50,
        });
        assert.equal(status, "awaiting_review");
        await agent.post(`/traces/${parent}/reviews`, {
          child_trace_id: child,
          attempt: 1,
          decision: "ASCEND",
          reason: "Good.",
        });
      });

    const [large, wide] = [await tree(agent, 20_000, 100), await tree(agent, 10_002, 1)];
    let turn = 0;
    const samples = await interleave(
      {
        small: async () => cycle((await tree(agent, 10, 1)).parents[0]),
        large: () => cycle(large.parents[turn++ % 100]),
        wide: () => cycle(wide.parents[0]),
      },
      lab.quick ? 40 : 200,
      30,
    );
    const name = (where: string) => `Delegate, report and review ${where}, times a run of 10 (${kind})`;
    figures.push(
      slowdown(name("in a run of 20,000"), samples, 1.5),
      slowdown(name("under a parent of 10,000"), { ...samples, large: samples.wide }, 1.5),
    );
  }
  return figures;
}
