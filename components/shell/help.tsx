import { useState } from "react";
import { Dialog } from "@/components/ui/dialog";
import { Keys } from "@/components/ui/kbd";
import { listCommands } from "./commands";

export function Help({ onClose }: { onClose: () => void }) {
  const [commands] = useState(() => listCommands().filter((command) => command.keys));
  const groups = [...new Set(commands.map((command) => command.group))];
  return (
    <Dialog
      title="Keyboard shortcuts"
      description="The keys that work on this page. Letters rest while you type."
      onClose={onClose}
      className="md:max-w-2xl"
    >
      <div className="gap-10 md:columns-2">
        {groups.map((group) => (
          <section key={group} className="mb-4 break-inside-avoid">
            <h3 className="mb-1 font-medium text-muted text-xs">{group}</h3>
            <dl>
              {commands
                .filter((command) => command.group === group)
                .map(({ label, keys = "" }) => (
                  <div key={keys} className="flex min-h-7 items-center justify-between gap-4">
                    <dt>{label}</dt>
                    <dd className="text-muted">
                      <Keys keys={keys} />
                    </dd>
                  </div>
                ))}
            </dl>
          </section>
        ))}
      </div>
    </Dialog>
  );
}
