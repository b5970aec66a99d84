import { Circle, CircleCheck, CircleX, FileDiff, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { revealName } from "@/components/document/reveal";
import { type StatusLook, TONE_TEXT } from "@/components/ui/badge";
import { cn } from "@/components/ui/cn";
import type { AttemptView } from "@/server/features/work/wire";
import { plural } from "@/server/protocol/text";
import { countIn, type Item, type ItemState } from "./items";
import { ITEM_STATES } from "./looks";
import { LineCounts } from "./parts";

type Observed = AttemptView["observed"];
/** `title` is also the name of the section that it leads to. */
type Tally = StatusLook & { title: string; detail?: ReactNode; empty?: boolean };

const GOOD = { tone: "success", icon: CircleCheck } as const;
const BAD = { tone: "danger", icon: CircleX } as const;
const DOUBT = { tone: "warning", icon: TriangleAlert } as const;
const NONE = { tone: "neutral", icon: Circle } as const;

function changeTally({ files, files_left_out }: Observed): Tally {
  const sum = (key: "added" | "removed") => files.reduce((total, file) => total + file[key], 0);
  const unread = files.filter((file) => file.unread).length + files_left_out;
  const detail = (
    <>
      <LineCounts added={sum("added")} removed={sum("removed")} />
      {unread > 0 && `, ${unread.toLocaleString("en")} unread`}
    </>
  );
  const label = plural(files.length + files_left_out, "file");
  return { title: "Changed files", tone: "neutral", icon: FileDiff, label, detail };
}

function checksTally({ checks }: Observed, waived: number): Tally {
  const commands = (some: Observed["checks"]) => [...new Set(some.map(({ command }) => revealName(command)))];
  const [run, failing] = [commands(checks), commands(checks.filter(({ outcome }) => outcome !== "passed"))];
  const [all, failed] = [run.length, failing.length];
  const named = (failed > 0 ? failing : run).join(", ");
  const detail =
    [waived > 0 && `${waived} waived`, named].filter(Boolean).join("; ") || "Nothing shows that it works";
  if (all === 0) return { title: "Checks", ...DOUBT, label: "None was run", detail };
  if (failed > 0) return { title: "Checks", ...BAD, label: `${failed} of ${all} did not pass`, detail };
  return { title: "Checks", ...(waived > 0 ? DOUBT : GOOD), label: `${all} of ${all} passed`, detail };
}

const ASIDE: ItemState[] = ["waived", "set_aside", "manual"];

function itemsTally(items: Item[]): Tally {
  const [met, unmet] = [countIn(items, "met"), countIn(items, "unmet")];
  const asked = met + unmet + countIn(items, "unjudged");
  const others = ASIDE.filter((state) => countIn(items, state) > 0).map(
    (state) => `${countIn(items, state)} ${ITEM_STATES[state].label.toLowerCase()}`,
  );
  const detail =
    others.join(", ") || (met + unmet > 0 ? "As a model judged it" : "No model has gone through it");
  if (met + unmet === 0) return { title: "Checklist", ...NONE, label: "Not judged", detail };
  if (unmet > 0) return { title: "Checklist", ...BAD, label: `${unmet} of ${asked} not met`, detail };
  return { title: "Checklist", ...(met === asked ? GOOD : DOUBT), label: `${met} of ${asked} met`, detail };
}

function signsTally({ signs }: Observed): Tally {
  const title = "Signs to look at";
  if (signs.length === 0)
    return { title, ...NONE, label: "None found", detail: "Such as a skipped test", empty: true };
  const kinds = new Set(signs.map(({ kind }) => kind.replaceAll("_", " ")));
  return {
    title,
    ...DOUBT,
    label: plural(signs.length, "sign"),
    detail: [...kinds].join(", ").replace(/^./, (first) => first.toUpperCase()),
  };
}

/** A sub-agent has no checks, and so no `waivedChecks`. */
type Props = { observed: Observed; items: Item[]; waivedChecks?: number };

/** What is proven of an attempt, at a glance. Each figure leads to its section. */
export function Overview({ observed, items, waivedChecks }: Props) {
  const tallies = [
    changeTally(observed),
    ...(waivedChecks === undefined ? [] : [checksTally(observed, waivedChecks)]),
    ...(items.length > 0 ? [itemsTally(items)] : []),
    signsTally(observed),
  ];
  return (
    <nav
      aria-label="This attempt at a glance"
      className="flex flex-wrap gap-px overflow-clip rounded-lg border bg-line"
    >
      {tallies.map(({ title, tone, icon: Icon, label, detail, empty }) => (
        <button
          key={title}
          type="button"
          disabled={empty}
          className="flex min-w-0 flex-1 @xl:basis-0 basis-2/5 flex-col gap-0.5 bg-canvas px-3 py-2 text-left -outline-offset-2 enabled:hover:bg-panel"
          onClick={() =>
            document.querySelector(`[data-work] section[aria-label="${title}"]`)?.scrollIntoView()
          }
        >
          <span className="text-muted text-xs">{title}</span>
          <span
            className={cn(
              "flex items-center gap-1.5 font-medium tabular-nums @3xl:text-base",
              tone !== "neutral" && TONE_TEXT[tone],
            )}
          >
            <Icon aria-hidden className={cn("size-4 shrink-0", TONE_TEXT[tone])} />
            {label}
          </span>
          <span className="w-full truncate text-muted text-xs">{detail}</span>
        </button>
      ))}
    </nav>
  );
}
