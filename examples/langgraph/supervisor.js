// A LangGraph supervisor that has its plan approved, then checksums each file in a worker of its own.
// Kill it at any point and run it again with the same JOB: it goes on, and nothing is doubled.
//
//   CHECKPOINT_URL=postgresql://… node supervisor.js JOB FILE…
import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { Annotation, END, Send, START, StateGraph } from "@langchain/langgraph";
import { PostgresSaver } from "@langchain/langgraph-checkpoint-postgres";
import { createClient } from "countersign/client";

const [job, ...files] = process.argv.slice(2);
const countersign = createClient();

const State = Annotation.Root({
  files: Annotation(),
  root: Annotation(),
  results: Annotation({ reducer: (all, more) => all.concat(more), default: () => [] }),
});

const satisfied = (summary, evidence) => ({
  summary,
  outcome: "satisfied",
  validation: { hard_passed: true },
  next_step_suggestion: { direction: "ASCEND", reason: "Nothing is left to do." },
  evidence,
});

async function plan({ files }) {
  const { approved, run } = await countersign.gatePlan({
    scope: "full",
    // LangGraph runs an unfinished node again from its top. This id finds the same run.
    external_id: job,
    anchor: { objective: "Checksum the release", completion_criteria: ["Every file has a SHA-256"] },
    plan: `# Checksum the release\n\nOne worker reads each of: ${files.join(", ")}.`,
  });
  if (!approved) throw new Error(`The plan is not approved. ${run.next} ${run.url}`);
  return { root: run.root_trace_id };
}

async function worker({ root, file }) {
  const brief = {
    objective: `Checksum ${file}`,
    reason: "The release notes list every file's checksum.",
    completion_criteria: ["The file's SHA-256 is given"],
    expected_outputs: ["A SHA-256 in hex"],
  };
  // Your agent goes in this callback. It is not called for a child that has reported already.
  const reported = await countersign.runChild(root, { external_id: file, brief }, async () => {
    console.log(`working on ${file}`);
    const sha256 = createHash("sha256")
      .update(await readFile(file))
      .digest("hex");
    return satisfied(`Read all of ${file}.`, [{ file, sha256 }]);
  });
  const { outcome, reason } = reported.task_report_validation;
  const child = await countersign.reviewChild(reported, {
    decision: outcome === "passed" ? "ASCEND" : "FAIL",
    reason,
  });
  return { results: [{ ...child.task_report.evidence[0], status: child.status }] };
}

async function finish({ root, results }) {
  const trace = await countersign.runTrace(root, () => satisfied("Every worker has reported.", results));
  console.log(`${trace.status}: ${trace.url}`);
  process.exitCode = trace.status === "accepted" ? 0 : 1;
}

const checkpointer = PostgresSaver.fromConnString(process.env.CHECKPOINT_URL);
await checkpointer.setup();

const graph = new StateGraph(State)
  .addNode("plan", plan)
  .addNode("worker", worker)
  .addNode("finish", finish)
  .addEdge(START, "plan")
  .addConditionalEdges("plan", ({ root, files }) => files.map((file) => new Send("worker", { root, file })))
  .addEdge("worker", "finish")
  .addEdge("finish", END)
  .compile({ checkpointer });

const config = { configurable: { thread_id: job }, durability: "sync" };
const { next } = await graph.getState(config);
await graph.invoke(next.length > 0 ? null : { files }, config).finally(() => checkpointer.end());
