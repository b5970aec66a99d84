import { execaSync } from "execa";

/** The resident memory of a process and all that it started, in MB. */
export function residentMegabytes(top: number): number {
  const rows = execaSync("ps", ["-A", "-o", "pid=,ppid=,rss="]).stdout.split("\n");
  const processes = rows.map((row) => row.trim().split(/\s+/).map(Number));
  const family = new Set([top]);
  for (const member of family) for (const [pid, parent] of processes) if (parent === member) family.add(pid);
  return processes.reduce((sum, [pid, , kilobytes]) => sum + (family.has(pid) ? kilobytes / 1024 : 0), 0);
}
