import { KEY_PREFIX, randomSecret } from "@/local/random-secret";
import { unpack } from "@/server/db/packing";
import { sha256 } from "@/server/protocol/digest";
import { ADMIN, bearer, type Json, type RestCaller, restCaller, signIn } from "./harness/caller";
import type { TestServer } from "./harness/in-process";

export const DEFAULT_PROJECT = "00000000-0000-7000-8000-000000000000";

export const tokenOf = (link: string) => new URL(link).hash.slice(1);

/** Calls one of the procedures behind /welcome, as nobody unless a caller is given. */
export async function welcome(url: string, procedure: string, input: object, caller = restCaller(url, {})) {
  const { status, body } = await caller.send("POST", `/api/trpc/session.${procedure}`, input);
  return { status, body: body.result?.data ?? body.error };
}

export function invite(
  admin: RestCaller,
  email: string,
  role = "reviewer",
  project = DEFAULT_PROJECT,
): Promise<Json> {
  return admin.post(`/projects/${project}/invitations`, { email, role });
}

let people = 0;

/** A new person who was invited, made an account and signed in. */
export async function addPerson(
  server: Pick<TestServer, "url" | "admin">,
  role: string,
  project = DEFAULT_PROJECT,
) {
  const account = {
    name: `Test ${role} ${++people}`,
    email: `${role}${people}@example.com`,
    password: ADMIN.password,
  };
  const { link } = await invite(server.admin, account.email, role, project);
  await welcome(server.url, "acceptInvitation", { token: tokenOf(link), ...account });
  const caller = await signIn(server.url, account);
  return { ...caller, ...account, id: (await caller.get("/me")).id as string };
}

/** A second project, whose one admin is in no other. */
export async function addProject(server: TestServer) {
  const { id } = await server.admin.post("/projects", { name: "Other" });
  const admin = await addPerson(server, "admin", id);
  await admin.post(`/projects/${id}/people/${(await server.admin.get("/me")).id}/removal`);
  return { id: id as string, admin };
}

/** What `countersign login` does before it waits. */
export async function startLogin(url: string, device = "laptop") {
  const key = randomSecret(KEY_PREFIX);
  const [nobody, key_hash] = [restCaller(url, {}), sha256(key)];
  const { code } = await nobody.post("/logins", { key_hash, device });
  const outcome = async () => (await nobody.post("/logins/outcome", { key_hash })).outcome;
  return { ...bearer(url, key), key, code: code as string, outcome };
}

/** An agent with a personal key of `person`. */
export async function logIn(url: string, person: RestCaller, project_id = DEFAULT_PROJECT, device?: string) {
  const login = await startLogin(url, device);
  const { id } = await person.post("/logins/approval", { code: login.code, project_id });
  return { ...login, id: id as string };
}

export async function auditOf(admin: RestCaller, query = "", project = DEFAULT_PROJECT): Promise<string[]> {
  const { items } = await admin.get(`/projects/${project}/audit?limit=1000&${query}`);
  return items.map((entry: Json) => `${entry.actor_name} ${entry.detail}`);
}

/** Every table, in any schema, that holds `text` in any column, as text or as bytes. */
export async function tablesHolding({ app }: Pick<TestServer, "app">, text: string): Promise<string[]> {
  const tables = await app.db.query<{ name: string }>({
    text: `SELECT format('%I.%I', schemaname, tablename) AS name FROM pg_tables
      WHERE schemaname NOT IN ('pg_catalog', 'information_schema') ORDER BY 1`,
  });
  const found: string[] = [];
  for (const { name } of tables) {
    const rows = await app.db.query({
      text: `SELECT FROM ${name} AS whole WHERE strpos(lower(whole::text), lower($1)) > 0 OR strpos(whole::text, $2) > 0 LIMIT 1`,
      values: [text, Buffer.from(text).toString("hex")],
    });
    if (rows.length > 0 || (await holdsPacked(app, name, text))) found.push(name.replace("public.", ""));
  }
  return found;
}

const PACKED = { "public.bodies": "content", "public.events": "data", "public.runs": "plan" };

/** Longer values are compressed, which hides them from SQL. */
async function holdsPacked(app: TestServer["app"], table: string, text: string): Promise<boolean> {
  if (!(table in PACKED)) return false;
  const rows = await app.db.query<{ packed: Buffer }>({
    text: `SELECT ${PACKED[table]} AS packed FROM ${table}`,
  });
  return rows.some(({ packed }) => unpack(packed).toString().toLowerCase().includes(text.toLowerCase()));
}
