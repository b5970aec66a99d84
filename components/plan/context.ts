import { useQuery } from "@tanstack/react-query";
import { parseAsBoolean, parseAsInteger, parseAsString, useQueryStates } from "nuqs";
import { createContext, use } from "react";
import { IMMUTABLE, useTRPC } from "@/components/api/trpc";
import { useBackground } from "@/components/document/background";
import { WORK_VIEW } from "@/components/work/address";
import type { WorkReading } from "@/components/work/reading";
import type { RevisionView, RunView } from "@/server/features/runs/wire";
import type { Reading } from "./reading";

export type WorkbenchState = { run: RunView; reading: Reading; workReading: WorkReading };

export const WorkbenchContext = createContext<WorkbenchState | null>(null);

/** The live run, and what of it the person has read. For anything inside a workbench. */
export function useWorkbench(): WorkbenchState {
  const workbench = use(WorkbenchContext);
  if (!workbench) throw new Error("useWorkbench needs a workbench around it.");
  return workbench;
}

/** What the address holds about one run's workbench. */
export const VIEW = {
  tab: parseAsString,
  rev: parseAsInteger,
  from: parseAsInteger,
  to: parseAsInteger,
  source: parseAsBoolean.withDefault(false),
  finding: parseAsString,
  file: parseAsInteger,
  document: parseAsString,
  ...WORK_VIEW,
};

export function useView() {
  return useQueryStates(VIEW);
}

/** A revision named in the address, if the person has caught up with it; else the one being read. */
export function revisionWithin(asked: number | null, latest: number): number {
  return asked !== null && asked >= 1 && asked <= latest ? asked : latest;
}

export function useRevision(id: string, revision: number) {
  return useQuery(
    useTRPC().runs.revision.queryOptions({ id, revision }, { ...IMMUTABLE, enabled: revision > 0 }),
  );
}

export function usePrepared(revision: RevisionView | undefined) {
  // A JSON plan and a text that spells the same JSON share a digest.
  const key = ["plan", revision?.digest, typeof revision?.plan];
  return useBackground(key, revision && ((tasks) => tasks.prepare(revision.plan)));
}

export function named({ digest, plan }: RevisionView) {
  return { id: `${typeof plan}:${digest}`, content: plan };
}
