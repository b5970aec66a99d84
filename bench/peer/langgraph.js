// The same review loop as a LangGraph user would write it: a graph with interrupts, a checkpointer, and node:http.
// It calls the model with plain fetch, which is lighter than a LangChain chat model, and it has no sign-in.
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { Annotation, Command, END, interrupt, START, StateGraph } from "@langchain/langgraph";

const { DATABASE_URL, SQLITE_FILE, MODEL_URL, DURABILITY } = process.env;
const MAX_ROUNDS = 3;

async function openCheckpointer() {
  if (SQLITE_FILE) {
    const { SqliteSaver } = await import("@langchain/langgraph-checkpoint-sqlite");
    const saver = SqliteSaver.fromConnString(SQLITE_FILE);
    saver.setup();
    // In WAL mode SQLite otherwise flushes only at its own checkpoints.
    saver.db.pragma("synchronous = FULL");
    return saver;
  }
  const { PostgresSaver } = await import("@langchain/langgraph-checkpoint-postgres");
  const { default: pg } = await import("pg");
  const saver = new PostgresSaver(new pg.Pool({ connectionString: DATABASE_URL, max: 20 }));
  await saver.setup();
  return saver;
}

const appended = () => Annotation({ reducer: (all, more) => all.concat(more), default: () => [] });
const Review = Annotation.Root({ plan: Annotation(), status: Annotation(), rounds: appended() });

async function review({ plan, rounds }) {
  const earlier = JSON.stringify(rounds.flatMap(({ findings }) => findings));
  const content = `Review this plan. Answer in JSON.\n\nEarlier findings: ${earlier}\n\n${plan}`;
  const response = await fetch(`${MODEL_URL}/v1/chat/completions`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ model: "scripted", messages: [{ role: "user", content }] }),
  });
  const reply = JSON.parse((await response.json()).choices[0].message.content);
  const refused = rounds.length + 1 >= MAX_ROUNDS ? "parked" : "active";
  return { rounds: [reply], status: reply.verdict === "approve" ? "completed" : refused };
}

const graph = new StateGraph(Review)
  .addNode("review", review)
  .addNode("revise", () => ({ plan: interrupt("revise").plan }))
  .addNode("person", () => ({
    status: interrupt("round_cap").decision === "approve" ? "completed" : "failed",
  }))
  .addEdge(START, "review")
  .addConditionalEdges(
    "review",
    ({ status }) => ({ active: "revise", parked: "person", completed: END })[status],
  )
  .addEdge("revise", "review")
  .addEdge("person", END)
  .compile({ checkpointer: await openCheckpointer() });

const server = createServer({ keepAliveTimeout: 75_000 }, async (request, response) => {
  const body = await json(request);
  const existing = /\/runs\/([^/]+)/.exec(request.url)?.[1];
  const id = existing ?? randomUUID();
  const input = existing ? new Command({ resume: body }) : { plan: body.plan };
  const state = await graph.invoke(input, { configurable: { thread_id: id }, durability: DURABILITY });
  const { status, rounds, __interrupt__ } = state;
  const parked_reason = status === "parked" ? __interrupt__[0].value : null;
  response
    .setHeader("content-type", "application/json")
    .end(JSON.stringify({ id, status, parked_reason, rounds }));
});
server.listen(0, "127.0.0.1", () => console.log(`running at http://127.0.0.1:${server.address().port}`));
