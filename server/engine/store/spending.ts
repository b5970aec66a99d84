import { LRUCache } from "lru-cache";
import type { Database } from "@/server/db/database";
import { prepared, Sql } from "@/server/db/sql";

export type Spent = { project_id: string; tokens: number };

const SLOTS = 64;
/** The longest that another replica's spending goes unseen. */
const TRUSTED_MS = 2000;

const today = () => new Date().toISOString().slice(0, 10);

/** By itself, or with `FROM head` a part of the commit. */
export function addSpending(sql: Sql, { project_id, tokens }: Spent, from = ""): string {
  return `INSERT INTO spending (project_id, day, slot, tokens)
    SELECT ${sql.bind(project_id, "uuid")}, ${sql.bind(today(), "text")}, pg_backend_pid() % ${SLOTS},
      ${sql.bind(tokens, "bigint")} ${from}
    ON CONFLICT (project_id, day, slot) DO UPDATE SET tokens = spending.tokens + excluded.tokens`;
}

/** The model tokens that each project has spent today, in UTC. */
export class Spending {
  private readonly recent = new LRUCache<string, { tokens: number }>({ max: 5000, ttl: TRUSTED_MS });

  constructor(private readonly db: Database) {}

  async today(projectId: string): Promise<number> {
    const text =
      "SELECT coalesce(sum(tokens), 0)::float8 AS tokens FROM spending WHERE project_id = $1 AND day = $2";
    const [spent = { tokens: 0 }] = await this.db.query<{ tokens: number }>(
      prepared(text, [projectId, today()]),
    );
    this.recent.set(projectId, spent);
    return spent.tokens;
  }

  /** A cached total can say no. A yes is confirmed in the database. */
  async hasReached(projectId: string, budget: number): Promise<boolean> {
    const guess = this.recent.get(projectId)?.tokens ?? budget;
    return guess >= budget && (await this.today(projectId)) >= budget;
  }

  /** After a commit has added it. */
  note({ project_id, tokens }: Spent): void {
    const spent = this.recent.get(project_id);
    if (spent) spent.tokens += tokens;
  }

  /** For what no run spent. */
  async add(spent: Spent): Promise<void> {
    const sql = new Sql();
    await this.db.query(sql.statement(addSpending(sql, spent)));
    this.note(spent);
  }
}
