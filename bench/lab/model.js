// A scripted model in its own process. It refuses every plan and passes every report, after DELAY_MS.
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

const delay = Number(process.env.DELAY_MS ?? 0);
const envelope = (reply) => (asked) =>
  JSON.stringify({
    id: "scripted",
    model: "scripted",
    choices: [
      { index: 0, finish_reason: "stop", message: { role: "assistant", content: JSON.stringify(reply) } },
    ],
    usage: { prompt_tokens: Math.ceil(asked.length / 4), completion_tokens: 80 },
  });

const REFUSAL = envelope({
  verdict: "request_changes",
  summary: "The plan has no way back.",
  findings: [
    {
      severity: "blocker",
      title: "No rollback",
      detail: "Say how the change is undone if it fails halfway.",
      quote: "",
    },
  ],
  earlier: [],
});
const PASS = envelope({
  reason: "The evidence shows it.",
  criteria: [{ index: 1, met: true, evidence: "The timing table names it." }],
  constraints: [],
  issues: [],
  retry_from: null,
});

let calls = 0;
const server = createServer({ keepAliveTimeout: 75_000 }, async (request, response) => {
  response.setHeader("content-type", "application/json");
  if (request.url === "/calls") return response.end(String(calls));
  const asked = await text(request);
  if (!asked.includes("Countersign context check")) calls++;
  if (delay) await sleep(delay);
  response.end((asked.includes("BEGIN completion criteria") ? PASS : REFUSAL)(asked));
});
server.listen({ port: 0, host: "127.0.0.1", backlog: 4096 }, () =>
  console.log(`running at http://127.0.0.1:${server.address().port}`),
);
