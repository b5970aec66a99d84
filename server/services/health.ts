import type { App } from "./context";
import { isHealthy } from "./system/status";

/** Under a load balancer's usual time-out, and far under the database's own deadline. */
const PATIENCE_MS = 5000;

const checks = new WeakMap<App, Promise<boolean>>();

/** False also for a database that hangs. Anyone may ask, so all who ask at once share one query. */
export function healthOf(app: App): Promise<boolean> {
  const check = checks.get(app) ?? isHealthy(app).finally(() => checks.delete(app));
  checks.set(app, check);
  return new Promise((resolve) => {
    const overdue = setTimeout(resolve, PATIENCE_MS, false);
    check.then(resolve).finally(() => clearTimeout(overdue));
  });
}
