import { useQuery } from "@tanstack/react-query";
import { Command } from "cmdk";
import { useRouter } from "next/navigation";
import { useState } from "react";
import { flushSync } from "react-dom";
import { useDebounceValue } from "usehooks-ts";
import { useTRPC } from "@/components/api/trpc";
import { runLook } from "@/components/run/looks";
import { Status } from "@/components/ui/badge";
import { Dialog } from "@/components/ui/dialog";
import { Keys } from "@/components/ui/kbd";
import { listCommands } from "./commands";

const ITEM =
  "flex h-11 cursor-pointer items-center justify-between gap-4 rounded-md px-2.5 aria-selected:bg-hover md:h-8";
const GROUP =
  "*:[[cmdk-group-heading]]:p-2.5 *:[[cmdk-group-heading]]:pb-1 *:[[cmdk-group-heading]]:text-muted *:[[cmdk-group-heading]]:text-xs";

export function Palette({ onClose }: { onClose: () => void }) {
  const router = useRouter();
  const [all] = useState(() =>
    listCommands().filter((command) => command.keys !== "$mod+k" && !command.repeats),
  );
  const [typed, setTyped] = useState("");
  const [search] = useDebounceValue(typed.trim(), 150);
  const found = useQuery(useTRPC().runs.list.queryOptions({ search: search || undefined, limit: 6 }));
  const settled = search === typed.trim() && !found.isPending;
  const runs = settled ? (found.data?.items ?? []) : [];
  const commands = all.filter(({ label }) => label.toLowerCase().includes(typed.trim().toLowerCase()));
  const choose = (action: () => void) => () => {
    // The dialog holds the focus until it is gone, and many commands move it.
    flushSync(onClose);
    action();
  };

  return (
    <Dialog bare title="Search and commands" onClose={onClose} className="md:max-w-xl">
      <Command label="Search and commands" shouldFilter={false} vimBindings={false} loop>
        <Command.Input
          value={typed}
          onValueChange={setTyped}
          maxLength={300}
          placeholder="Search runs and plans, or type a command"
          className="h-12 w-full border-b px-4 outline-none max-md:text-base"
        />
        <Command.List className="max-h-96 max-md:h-96 scroll-py-2 overflow-y-auto p-1.5">
          <Command.Empty className="p-8 text-center text-muted">
            {settled ? "No command or run matches." : "Searching…"}
          </Command.Empty>
          {commands.length > 0 && (
            <Command.Group heading="Commands" className={GROUP}>
              {commands.map(({ group, label, keys, run }) => (
                <Command.Item
                  key={group + label}
                  value={group + label}
                  onSelect={choose(run)}
                  className={ITEM}
                >
                  {label}
                  <span className="text-muted">{keys && <Keys keys={keys} hint />}</span>
                </Command.Item>
              ))}
            </Command.Group>
          )}
          {runs.length > 0 && (
            <Command.Group heading="Runs" className={GROUP}>
              {runs.map((run) => (
                <Command.Item
                  key={run.id}
                  value={run.id}
                  onSelect={choose(() => router.push(`/runs/${run.id}`))}
                  className={ITEM}
                >
                  <span className="truncate">{run.title}</span>
                  <Status {...runLook(run)} className="shrink-0 text-muted text-xs" />
                </Command.Item>
              ))}
            </Command.Group>
          )}
        </Command.List>
      </Command>
    </Dialog>
  );
}
