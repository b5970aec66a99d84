import { ArrowDown, ArrowUp, Plus, X } from "lucide-react";
import type { ReactNode } from "react";
import { Button, IconButton } from "@/components/ui/button";
import { Row, Rows } from "./parts";

export type Option = { id: string; name: string; note?: ReactNode; action?: ReactNode };

type Props = {
  label: string;
  options: Option[];
  chosen: string[];
  readOnly: boolean;
  onChange: (chosen: string[]) => void;
};

/** Some of `options`, in an order. One list holds the chosen and the rest, so a row that moves keeps the focus. */
export function OrderedList({ label, options, chosen, readOnly, onChange }: Props) {
  const inUse = chosen.flatMap((id) => options.find((option) => option.id === id) ?? []);
  const ids = inUse.map(({ id }) => id);
  const move = (id: string, to: number) => {
    if (to >= 0 && to < ids.length) onChange(ids.filter((other) => other !== id).toSpliced(to, 0, id));
  };
  return (
    <Rows label={label}>
      {[...inUse, ...options.filter((option) => !inUse.includes(option))].map(
        ({ id, name, note, action }) => {
          const place = ids.indexOf(id);
          const used = place !== -1;
          const lead = (
            <span className="grid size-5 place-items-center rounded-full bg-hover text-muted text-xs tabular-nums">
              {used ? (
                place + 1
              ) : (
                <span role="img" aria-label="Not in use">
                  –
                </span>
              )}
            </span>
          );
          return (
            <Row
              key={id}
              lead={lead}
              title={<span className={used ? "" : "text-muted"}>{name}</span>}
              note={note}
            >
              {!readOnly && used && ids.length > 1 && (
                <>
                  <IconButton
                    icon={ArrowUp}
                    label={`Move ${name} up`}
                    aria-disabled={place === 0}
                    className="aria-disabled:opacity-40"
                    onClick={() => move(id, place - 1)}
                  />
                  <IconButton
                    icon={ArrowDown}
                    label={`Move ${name} down`}
                    aria-disabled={place === ids.length - 1}
                    className="aria-disabled:opacity-40"
                    onClick={() => move(id, place + 1)}
                  />
                </>
              )}
              {action}
              {!readOnly && (
                <Button
                  variant="ghost"
                  icon={used ? X : Plus}
                  aria-label={`${used ? "Remove" : "Add"} ${name}`}
                  className="w-22 justify-start px-2"
                  onClick={() => onChange(used ? ids.filter((other) => other !== id) : [...ids, id])}
                >
                  {used ? "Remove" : "Add"}
                </Button>
              )}
            </Row>
          );
        },
      )}
    </Rows>
  );
}
