import type { App } from "@/server/engine/app";

/** Under a load balancer's usual time-out, and far under the database's own deadline. */
const TIMEOUT_MS = 5000;

const checks = new WeakMap<App, Promise<boolean>>();

/** False also for a database that hangs. Anyone may ask, so all who ask at once share one query. */
export function healthOf(app: App): Promise<boolean> {
  const check = checks.get(app) ?? isHealthy(app).finally(() => checks.delete(app));
  checks.set(app, check);
  return new Promise((resolve) => {
    const overdue = setTimeout(resolve, TIMEOUT_MS, false);
    check.then(resolve).finally(() => clearTimeout(overdue));
  });
}

async function isHealthy(app: App): Promise<boolean> {
  return app.db.query({ text: "SELECT 1" }).then(
    () => true,
    () => false,
  );
}
