import { newUser } from "@/server/features/accounts/people";
import { type Json, type RestCaller, signIn } from "./harness/caller";
import type { TestServer } from "./harness/in-process";

export const SOON = { timeout: 30_000 };

/** A run that its agent has disputed, which is the quickest way to an alarm. */
export async function disputed(agent: RestCaller, fields: object = {}, reason = "I disagree.") {
  const run = await agent.post("/runs", { scope: "plan", plan: "# A plan\n\nIts text.", ...fields });
  return agent.post(`/runs/${run.id}/escalations`, { reason });
}

export async function itemOf(person: RestCaller, run: Json) {
  return (await person.get(`/inbox?run_id=${run.id}`)).items[0];
}

export async function addMember(server: TestServer, name: string, role: string) {
  const person = { name, email: `${name.toLowerCase()}@example.com`, password: "a long password" };
  const { prisma } = server.app.db;
  const { id: project_id } = await prisma.project.findFirstOrThrow();
  const { id } = await prisma.user.create({ data: await newUser(person) });
  await prisma.membership.create({ data: { project_id, user_id: id, role } });
  server.app.changes.signal("access");
  return { id, ...person, ...(await signIn(server.url, person)) };
}

/** As if the time allowed for this run's items, and for those that share their alarm, had gone by. */
export async function missDeadline({ app }: TestServer, run: Json) {
  await app.db.query({
    text: `UPDATE inbox_items SET deadline = now() - interval '1 minute'
      WHERE run_id = $1 OR group_key IN (SELECT group_key FROM inbox_items WHERE run_id = $1)`,
    values: [run.id],
  });
}
