export type Route = `${"GET" | "POST"} /${string}`;

/** The REST routes that the client and the command call, by router and procedure. The routers read them here too. */
export const ROUTES = {
  runs: {
    create: "POST /runs",
    list: "GET /runs",
    repositories: "GET /repositories",
    get: "GET /runs/{id}",
    submitPlan: "POST /runs/{id}/plans",
    escalate: "POST /runs/{id}/escalations",
    revision: "GET /runs/{id}/plans/{revision}",
    documents: "GET /runs/{id}/documents",
    events: "GET /runs/{id}/events",
  },
  traces: {
    get: "GET /traces/{id}",
    list: "GET /runs/{id}/traces",
    delegate: "POST /traces/{id}/children",
    report: "POST /traces/{id}/report",
    review: "POST /traces/{id}/reviews",
    act: "POST /traces/{id}/actions/{action_id}",
    stop: "POST /traces/{id}/stop",
    heartbeat: "POST /traces/{id}/heartbeat",
    token: "GET /traces/{id}/token",
    storeContext: "POST /traces/{id}/context",
    listContext: "GET /traces/{id}/context",
    readContext: "GET /traces/{id}/context/{ref_id}",
    protocol: "GET /traces/{id}/protocol",
    history: "GET /traces/{id}/history",
  },
  work: {
    get: "GET /runs/{id}/work",
    start: "POST /runs/{id}/base",
    direct: "POST /runs/{id}/directions",
    submit: "POST /runs/{id}/evidence",
    evidence: "GET /runs/{id}/evidence/{attempt}",
    startSubAgent: "POST /traces/{id}/sub-agents",
    reportSubAgent: "POST /traces/{id}/sub-agent-report",
    reviewSubAgent: "POST /traces/{id}/sub-agent-review",
  },
  coverage: {
    search: "POST /attempts/search",
    receipt: "GET /runs/{id}/receipt",
    publicKey: "GET /receipt-key",
  },
  system: {
    status: "GET /status",
    testReviewers: "POST /reviewers/test",
  },
  devices: {
    startLogin: "POST /logins",
    loginOutcome: "POST /logins/outcome",
    logOut: "POST /logout",
  },
  records: { export: "GET /runs/{id}/export" },
  insights: { decidedPlans: "GET /insights/decided-plans" },
} as const;

/** Fills a route's path from a procedure's input. The remaining `fields` are the query or the body. */
export function requestFor(route: Route, input: Record<string, unknown>) {
  const [method, template] = route.split(" ") as ["GET" | "POST", string];
  const fields = { ...input };
  const path = template.replace(/\{(\w+)\}/g, (_, name: string) => {
    delete fields[name];
    return encodeURIComponent(String(input[name]));
  });
  return { method, path: `/api/v1${path}`, fields };
}
