import type { TestServer } from "./harness/in-process";
import { observedRuns } from "./observed-runs";
import { operatorOn } from "./records";
import { changedFile, check, evidence } from "./sample-evidence";

export const PARTS = [
  "code",
  "output",
  "comment",
  "waiver",
  "revocation",
  "brief",
  "childcode",
  "childcomment",
  "notes",
];

/** Two sub-agents, a waived item, a signature, and its revocation with a comment. Each of PARTS ends in the mark. */
export async function eventfulWork(server: TestServer, mark: string) {
  const { agent, admin } = server;
  const runs = observedRuns(server);
  let work = await runs.start();
  const subAgent = async (external_id: string, report: object) => {
    const start = { external_id, title: external_id, prompt: `brief${mark}` };
    const { id } = await agent.post(`/traces/${work.run.root_trace_id}/sub-agents`, start);
    await agent.post(`/traces/${id}/sub-agent-report`, { ...report, wait: 20 });
    return id;
  };
  const files = [changedFile("src/<b>.js", `childcode${mark}`)];
  const child = await subAgent("Writer", { message: "Written.", evidence: evidence("child", [], { files }) });
  const comments = [{ path: files[0].path, line: 1, text: `childcomment${mark}` }];
  await admin.post(`/traces/${child}/validation`, { attempt: 1, outcome: "failed", comments });
  await agent.post(`/traces/${child}/sub-agent-review`, { attempt: 1, can_go_on: false });
  await subAgent("Reader", { message: `notes${mark}` });

  const checks = [{ ...check(), output: `${"ok\n".repeat(500)}output${mark}` }];
  work = await runs.submit(work, evidence(`flawed code${mark}`, checks));
  const text = work.contract.constraints[0];
  await admin.post(`/runs/${work.id}/item-waivers`, { attempt: 1, text, reason: `waiver${mark}` });
  const signed = await runs.judge(work, "passed");
  const whileSigned = await operatorOn(server.settings).export(work.id, "markdown");
  await runs.revoke(signed, {
    reason: `revocation${mark}`,
    comments: [{ path: "src/limit.js", line: 1, text: `comment${mark}` }],
  });
  return { id: work.id, whileSigned };
}
