import { Archive } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { reveal } from "@/components/document/reveal";
import { useMe } from "@/components/shell/session";
import { Badge, StatusBadge } from "@/components/ui/badge";
import { Facts } from "@/components/ui/layout";
import { Notice } from "@/components/ui/notice";
import { Time } from "@/components/ui/time";
import type { RunView } from "@/server/features/runs/wire";
import { AttentionNotice } from "./attention";
import { authorName, runLook } from "./looks";
import { OtherRunLink } from "./other-run-link";

const FACT_LINK = "text-accent underline underline-offset-2";

/** An agent may have chosen the address, so its host is shown. */
function pullRequestName(address: string): string {
  const { host, pathname } = new URL(address);
  const number = /\/(\d{1,9})\/?$/.exec(pathname)?.[1];
  return `Pull request${number ? ` #${number}` : ""} on ${host}`;
}

/** The run's name and standing, and why a person is needed. `linked` leads to the run's own page. */
export function RunHeader({
  run,
  linked,
  children,
}: {
  run: RunView;
  linked?: boolean;
  children?: ReactNode;
}) {
  const { projects } = useMe();
  const project = projects.length > 1 && projects.find(({ id }) => id === run.project_id);
  const title = reveal(run.title);
  const author = authorName(run);

  return (
    <div className="flex shrink-0 flex-col gap-1.5 px-4 pt-3 pb-1 md:px-6 md:pt-4">
      <h1 className="wrap-anywhere line-clamp-3 font-medium text-base tracking-tight md:line-clamp-2 md:text-xl">
        {linked ? (
          <Link href={`/runs/${run.id}`} className="-outline-offset-2 hover:underline">
            {title}
          </Link>
        ) : (
          title
        )}
      </h1>
      <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
        <StatusBadge {...runLook(run)} />
        {run.rounds.at(-1)?.independence === "not_verified" && (
          <Badge tone="warning" title="The author's or the reviewer's model family is not known.">
            Independence not verified
          </Badge>
        )}
        <Facts>
          {run.approved_by && (
            <span>{`Revision ${run.approved_revision} approved by ${run.approved_by.name}`}</span>
          )}
          {run.approved_in && projects.length > 0 && (
            <span>
              <Link href={`/runs/${run.approved_in}?tab=review`} className={FACT_LINK}>
                See that review
              </Link>
            </span>
          )}
          {run.pull_request && (
            <span>
              <a
                href={run.pull_request}
                title={run.pull_request}
                target="_blank"
                rel="noreferrer"
                className={FACT_LINK}
              >
                {pullRequestName(run.pull_request)}
              </a>
            </span>
          )}
          {run.rounds_spent > 0 && <span>{`Round ${run.rounds_spent} of ${run.max_review_rounds}`}</span>}
          {run.owner && <span>{`${run.owner.name}'s agent`}</span>}
          {author && <span>Written by {author}</span>}
          {project && <span>{project.name}</span>}
          {run.repository && (
            <span title={run.repository} className="max-md:hidden">
              {run.repository.split(/[\\/]/).findLast(Boolean)}
            </span>
          )}
          <span>
            Started <Time at={run.created_at} />
          </span>
        </Facts>
      </div>
      {run.attention && (
        <AttentionNotice
          {...run.attention}
          action={
            run.refused_in && (
              <OtherRunLink id={run.refused_in} look={{ className: "max-md:w-full" }}>
                See the earlier decision
              </OtherRunLink>
            )
          }
        />
      )}
      {run.stall && <AttentionNotice {...run.stall} reason="stalled" />}
      {run.imported && (
        <Notice icon={Archive} title="A read-only copy." className="mt-1.5">
          It was imported from run <span className="font-mono text-xs">{run.imported.id}</span>, which was{" "}
          {run.imported.status} when it was exported. It approves nothing and takes no decision.
        </Notice>
      )}
      {children}
    </div>
  );
}
