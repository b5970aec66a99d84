import assert from "node:assert";
import { brief, report } from "@/test/work";
import type { Site } from "./lab";

/** A server with little or much in it, and the ways to reach it that it does not have itself. */
export type World = Site & {
  tree: { id: string; root: string; parents: string[]; leaves: string[] };
  /** A run of three refused revisions. */
  reviewed: { id: string; transcript: string };
  project: string;
  text: string;
  ref: string;
  batch: number;
  freshFile(): string;
  exported: string;
  command(...words: string[]): Promise<string>;
  /** Loads a page, until an element has this text. */
  open(path: string, selector: string, text: string): Promise<void>;
};

type Use = (world: World) => Promise<unknown>;
type Interfaces = Partial<Record<"REST" | "MCP" | "command" | "page", Use>>;

const some = async (page: Promise<{ items: unknown[] }>) => assert((await page).items.length > 0);
const says = async (answer: Promise<unknown>, words: string) =>
  assert(JSON.stringify(await answer).includes(words));
const lastModule = ({ tree }: World) =>
  `Move module ${Math.ceil(tree.leaves.length / tree.parents.length) - 1} `;
const note = ({ text }: World) => ({
  content: Math.random() + text,
  source: "A log",
  kind: "log",
  summary: "A log",
});
const briefs = ({ batch }: World) =>
  Array.from({ length: batch }, () => ({ brief: brief(`Part ${Math.random()}`) }));
const reportOn = ({ text }: World) => ({
  attempt: 1,
  report: report("satisfied", { summary: text }),
  wait: 50,
});

/** Each feature, through each interface that has it. Those that add to the data come last. */
export const FEATURES: Record<string, Interfaces> = {
  "The inbox": {
    REST: ({ person }) => some(person.get("/inbox")),
    page: ({ open }) => open("/", "main", "Plan "),
  },
  "List runs": {
    REST: ({ agent }) => some(agent.get("/runs?status=active")),
    MCP: ({ tool }) => some(tool("list_runs", { status: "active" })),
    command: ({ command }) => says(command("list", "--status", "active"), "Plan "),
    page: ({ open }) => open("/runs?status=active", "main", "Plan "),
  },
  "Filter runs by what is rare": {
    REST: ({ agent }) => some(agent.get("/runs?scope=tasks&waiting_on=agent")),
  },
  "Filter runs by repository": {
    REST: ({ agent }) => some(agent.get("/runs?repository=rare")),
    MCP: ({ tool }) => some(tool("list_runs", { repository: "rare" })),
    command: ({ command }) => says(command("list", "--repository", "rare"), "Plan "),
    page: ({ open }) => open("/runs?repository=rare", "main", "Plan "),
  },
  "Search runs": {
    REST: ({ agent }) => some(agent.get("/runs?search=aardvark")),
    command: ({ command }) => says(command("list", "--search", "aardvark"), "Plan "),
    page: ({ open }) => open("/runs?search=aardvark", "main", "Plan "),
  },
  "Read a run": {
    REST: ({ agent, reviewed }) => says(agent.get(`/runs/${reviewed.id}`), "No rollback"),
    MCP: ({ tool, reviewed }) => says(tool("get_run", { run_id: reviewed.id }), "No rollback"),
    command: ({ command, reviewed }) => says(command("show", reviewed.id), "No rollback"),
    page: ({ open, reviewed }) => open(`/runs/${reviewed.id}`, "main", "No rollback"),
  },
  "Read a plan": {
    REST: ({ agent, reviewed }) => says(agent.get(`/runs/${reviewed.id}/plans/1`), "Phase 1"),
    MCP: ({ tool, reviewed }) => says(tool("get_plan", { run_id: reviewed.id, revision: 1 }), "Phase 1"),
    command: ({ command, reviewed }) => says(command("show", reviewed.id, "--plan", "1"), "Phase 1"),
  },
  "Read a prompt": {
    REST: ({ person, reviewed }) =>
      says(person.get(`/runs/${reviewed.id}/transcripts/${reviewed.transcript}`), "Phase 1"),
  },
  "Read a trace": {
    REST: ({ agent, tree }) => says(agent.get(`/traces/${tree.root}`), tree.root),
    MCP: ({ tool, tree }) => says(tool("get_trace", { trace_id: tree.root }), tree.root),
    page: ({ open, tree }) =>
      open(`/runs/${tree.id}?trace=${tree.leaves[0]}`, "main", "The slow step is named"),
  },
  "List open traces": {
    REST: ({ agent, tree }) => some(agent.get(`/runs/${tree.id}/traces?open=true`)),
    MCP: ({ tool, tree }) => some(tool("list_traces", { run_id: tree.id, open: true })),
  },
  "Search a tree": {
    REST: (world) =>
      some(world.agent.get(`/runs/${world.tree.id}/traces?search=${encodeURIComponent(lastModule(world))}`)),
    MCP: (world) => some(world.tool("list_traces", { run_id: world.tree.id, search: lastModule(world) })),
  },
  "What blocks a run": {
    REST: ({ person, tree }) => some(person.get(`/runs/${tree.id}/blockers`)),
  },
  "List events": {
    REST: ({ person, tree }) => some(person.get(`/runs/${tree.id}/events`)),
    page: ({ open, tree }) => open(`/runs/${tree.id}?tab=timeline`, "main", "delegated"),
  },
  "Preview a rewind": {
    REST: async ({ person, tree }) =>
      assert((await person.get(`/traces/${tree.parents[0]}/rewind?sequence=2`)).abandoned > 0),
  },
  "Read context": {
    REST: ({ agent, tree, ref }) => says(agent.get(`/traces/${tree.root}/context/${ref}`), "Phase 1"),
    MCP: ({ tool, tree, ref }) => says(tool("read_context", { trace_id: tree.root, ref_id: ref }), "Phase 1"),
  },
  Insights: {
    REST: async ({ person }) => assert((await person.get("/insights")).complete),
    page: ({ open }) => open("/insights", "main", "Rounds to approval"),
  },
  Settings: {
    REST: ({ person, project }) => says(person.get(`/projects/${project}/settings`), "policy"),
    page: ({ open }) => open("/settings", "main", "Policy"),
  },
  "Export a run": {
    command: ({ command, tree, freshFile }) => command("export", tree.id, "-o", freshFile()),
  },
  "Export it as Markdown": {
    command: ({ command, tree, freshFile }) =>
      command("export", tree.id, "--format", "markdown", "-o", freshFile()),
  },
  "Verify a run": { command: ({ command, tree }) => command("verify", tree.id) },
  "Back up": { command: ({ command, freshFile }) => command("backup", freshFile()) },
  "Import a run": { command: ({ command, exported }) => command("import", exported) },
  "Store context": {
    REST: (world) => says(world.agent.post(`/traces/${world.tree.root}/context`, note(world)), "ref_id"),
    MCP: (world) =>
      says(world.tool("store_context", { trace_id: world.tree.root, ...note(world) }), "ref_id"),
  },
  "Report, until it is validated": {
    REST: (world) =>
      says(world.agent.post(`/traces/${world.tree.leaves.pop()}/report`, reportOn(world)), "awaiting_review"),
    MCP: (world) =>
      says(
        world.tool("submit_task_report", { trace_id: world.tree.leaves.pop(), ...reportOn(world) }),
        "awaiting_review",
      ),
  },
  Delegate: {
    REST: (world) =>
      says(world.agent.post(`/traces/${world.tree.root}/children`, { children: briefs(world) }), "token"),
    MCP: (world) =>
      says(world.tool("delegate", { trace_id: world.tree.root, children: briefs(world) }), "token"),
  },
};
