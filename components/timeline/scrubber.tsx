import { History, Pause, Play } from "lucide-react";
import { useState } from "react";
import { useInterval } from "usehooks-ts";
import { useCommands } from "@/components/shell/commands";
import { mayDecide } from "@/components/trace/rights";
import { pastSequence, useTreeView } from "@/components/tree/address";
import { Button, IconButton } from "@/components/ui/button";
import { Select } from "@/components/ui/input";
import type { RunView } from "@/server/features/runs/wire";
import { RewindDialog } from "./rewind-dialog";

/** Events a second. */
const SPEEDS = [1, 5, 25, 250, 5000];
const TICKS_A_SECOND = 5;

/** Shows the tree at any sequence, replays it, and offers a rewind from there. */
export function Scrubber({ run }: { run: RunView }) {
  const [view, setView] = useTreeView();
  const [playing, setPlaying] = useState(false);
  const [speed, setSpeed] = useState(5);
  const [rewindTo, setRewindTo] = useState<number>();
  const at = pastSequence(view.at, run);
  const current = at ?? run.sequence;

  // Searches and filters read the present only.
  const show = (sequence: number) =>
    setView({ at: sequence < run.sequence ? Math.max(sequence, 1) : null, find: null, show: null });
  const stopAt = (sequence: number) => {
    setPlaying(false);
    void show(sequence);
  };
  const play = () => {
    if (!playing && at === undefined) void show(1);
    setPlaying(!playing);
  };
  const ticks = Math.min(speed, TICKS_A_SECOND);
  useInterval(
    () => (at === undefined ? setPlaying(false) : show(at + speed / ticks)),
    playing ? 1000 / ticks : null,
  );

  const playLabel = playing ? "Pause the replay" : "Replay the run";
  useCommands("Tasks", [
    { label: playLabel, keys: "Shift+Space", run: play },
    { label: "One event back", keys: "[", repeats: true, run: () => stopAt(current - 1) },
    { label: "One event on", keys: "]", repeats: true, run: () => stopAt(current + 1) },
  ]);

  return (
    <section aria-label="Replay" className="sticky bottom-0 shrink-0 border-t bg-canvas px-2 py-1.5 md:pl-3">
      {at !== undefined && (
        <div className="mb-1.5 flex flex-wrap items-center gap-2 rounded-md bg-accent-soft py-1 pr-1 pl-2.5">
          <span className="min-w-0 flex-1 whitespace-nowrap text-accent">You are looking at the past.</span>
          {mayDecide(run) && run.phase === "build" && (
            <Button
              size="sm"
              icon={History}
              onClick={() => {
                setPlaying(false);
                setRewindTo(at);
              }}
            >
              Rewind to here
            </Button>
          )}
          <Button size="sm" onClick={() => stopAt(run.sequence)}>
            Back to now
          </Button>
        </div>
      )}
      <div className="flex items-center gap-2">
        <IconButton
          icon={playing ? Pause : Play}
          label={playLabel}
          disabled={run.sequence < 2}
          onClick={play}
        />
        <input
          type="range"
          aria-label="Sequence"
          aria-valuetext={`Event ${current} of ${run.sequence}`}
          min={1}
          max={run.sequence}
          value={current}
          className="h-8 min-w-0 flex-1 cursor-pointer accent-accent-solid max-md:h-11"
          onChange={(event) => stopAt(event.target.valueAsNumber)}
        />
        <span
          className="text-right text-muted text-xs tabular-nums"
          style={{ width: `${run.sequence.toLocaleString("en").length * 2 + 2}ch` }}
        >
          {current.toLocaleString("en")}/{run.sequence.toLocaleString("en")}
        </span>
        <Select
          aria-label="Events a second"
          value={speed}
          onChange={(event) => setSpeed(Number(event.target.value))}
          options={SPEEDS.map((each) => [each, `${each.toLocaleString("en")}/s`])}
        />
      </div>
      {rewindTo !== undefined && (
        <RewindDialog
          run={run}
          sequence={rewindTo}
          selectedId={view.trace}
          onClose={() => setRewindTo(undefined)}
          onRewound={() => {
            setRewindTo(undefined);
            void setView({ at: null });
          }}
        />
      )}
    </section>
  );
}
