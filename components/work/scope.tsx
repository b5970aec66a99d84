import { createContext, type ReactNode, use, useMemo, useState } from "react";
import { Loaded } from "@/components/ui/states";
import type { AttemptView, FileSummary } from "@/server/features/work/wire";
import type { Place } from "@/server/protocol/work/place";
import { linesParameter, placeIn, useWorkView } from "./address";
import type { AttemptReading } from "./reading";

type Scope = {
  runId: string;
  traceId: string;
  evidence: AttemptView;
  files: Map<string, FileSummary>;
  /** A decision on this attempt could carry comments. */
  mayComment: boolean;
  /** Scrolls to a place in the change, and puts it in the address. */
  goTo: (place: Place, options?: { keepsFocus?: boolean }) => void;
};

/** A scroll that is still to be made. Its file makes it, once the lines are there. */
export type Jump = { place: Place; keepsFocus?: boolean; done: () => void };

const ScopeContext = createContext<Scope | null>(null);
export const JumpContext = createContext<Jump | undefined>(undefined);

/** The attempt on screen, for anything inside an `AttemptScope`. */
export function useScope(): Scope {
  const scope = use(ScopeContext);
  if (!scope) throw new Error("useScope needs an AttemptScope around it.");
  return scope;
}

type Props = { reading: AttemptReading; mayDecide: boolean; children: (evidence: AttemptView) => ReactNode };

export function AttemptScope({ reading, mayDecide, children }: Props) {
  const { runId, traceId, shown, latest } = reading;
  return (
    <Loaded query={reading.evidence}>
      {(evidence) => (
        <Provider
          key={evidence.attempt}
          {...{ runId, traceId, evidence }}
          mayComment={mayDecide && shown === latest}
        >
          {children(evidence)}
        </Provider>
      )}
    </Loaded>
  );
}

type ProviderProps = Omit<Scope, "files" | "goTo"> & { children: ReactNode };

function Provider({ runId, traceId, evidence, mayComment, children }: ProviderProps) {
  const [view, setView] = useWorkView();
  const [jump, setJump] = useState<Jump | undefined>(() => {
    const place = placeIn(view.path, view.lines);
    return place && { place, done: () => setJump(undefined) };
  });
  const scope = useMemo<Scope>(
    () => ({
      runId,
      traceId,
      evidence,
      mayComment,
      files: new Map(evidence.observed.files.map((file) => [file.path, file])),
      goTo(place, options) {
        setJump({ place, ...options, done: () => setJump(undefined) });
        // Only the whole change is sure to hold a given line.
        void setView({ path: place.path, lines: linesParameter(place), ...(place.line && { since: null }) });
      },
    }),
    [runId, traceId, evidence, mayComment, setView],
  );
  return (
    <ScopeContext value={scope}>
      <JumpContext value={jump}>{children}</JumpContext>
    </ScopeContext>
  );
}
