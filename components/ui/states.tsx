import { CircleAlert, type LucideIcon, RefreshCw } from "lucide-react";
import type { ReactNode } from "react";
import { messageOf } from "@/components/api/errors";
import { Button } from "./button";
import { cn } from "./cn";

type EmptyProps = { icon: LucideIcon; title: string; action?: ReactNode; children?: ReactNode };

/** Says why there is nothing, and what to do next. */
export function EmptyState({ icon: Icon, title, action, children }: EmptyProps) {
  return (
    <div className="m-auto flex max-w-sm flex-col items-center px-6 py-16 text-center">
      <span className="mb-3 grid size-10 place-items-center rounded-lg border bg-panel text-muted">
        <Icon aria-hidden className="size-4.5" />
      </span>
      <h2 className="font-medium">{title}</h2>
      {children && <p className="wrap-anywhere mt-1 text-muted">{children}</p>}
      {action && <div className="mt-4">{action}</div>}
    </div>
  );
}

export function ErrorState({ error, retry }: { error: unknown; retry: () => unknown }) {
  const action = (
    <Button icon={RefreshCw} onClick={() => retry()}>
      Try again
    </Button>
  );
  return (
    <div role="alert" className="flex flex-1">
      <EmptyState icon={CircleAlert} title="This did not load" action={action}>
        {messageOf(error)}
      </EmptyState>
    </div>
  );
}

const WIDTHS = ["w-2/5", "w-11/12", "w-4/5", "w-5/6", "w-3/5", "w-3/4"];

export function Loading({ className }: { className?: string }) {
  return (
    <div role="status" aria-label="Loading" className={cn("flex flex-col gap-4 p-4 md:p-6", className)}>
      {WIDTHS.map((width) => (
        <div key={width} className={cn("h-3 max-w-2xl rounded bg-hover", width)} />
      ))}
    </div>
  );
}

type Query<Data> = { data: Data | undefined; error: unknown; refetch: () => unknown };

/** A query's data, or its loading or error state. Data already shown outlives a failed refresh. */
export function Loaded<Data>({
  query,
  children,
}: {
  query: Query<Data>;
  children: (data: Data) => ReactNode;
}) {
  if (query.data !== undefined) return children(query.data);
  return query.error ? <ErrorState error={query.error} retry={query.refetch} /> : <Loading />;
}

type Pages = { hasNextPage: boolean; isFetchingNextPage: boolean; fetchNextPage: () => unknown };

export function LoadMore({ query }: { query: Pages }) {
  if (!query.hasNextPage) return null;
  return (
    <div className="flex justify-center p-3">
      <Button busy={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
        Show more
      </Button>
    </div>
  );
}
