import { readFileSync } from "node:fs";
import { z } from "zod";
import type { PullRequest } from "@/cli/validate/validate-change";
import { describeIssues, issuesOf } from "@/server/protocol/fields";
import { GitId } from "@/server/protocol/work/evidence";

/** What a workflow's event asks to have checked. */
export type Target = {
  /** A commit's id, or a branch's name, which is fetched anew: the event's own id of it may be days old. */
  base: { commit: string } | { branch: string };
  head: string;
  /** Not in a merge queue. */
  pullRequest?: PullRequest & { fromFork: boolean; isClosed: boolean };
};

const Side = z.object({ ref: z.string(), sha: GitId, repo: z.object({ full_name: z.string() }).nullable() });

const OfPullRequest = z
  .object({
    pull_request: z.object({
      html_url: z.url(),
      state: z.string().optional(),
      title: z.string(),
      body: z.string().nullish(),
      base: Side,
      head: Side,
    }),
  })
  .transform(
    ({ pull_request: { html_url, state, title, body, base, head } }): Target => ({
      base: { branch: base.ref },
      head: head.sha,
      pullRequest: {
        url: html_url,
        branch: head.ref,
        // GitHub shows no reader a comment, so the validator gets none either.
        description: `${title}\n\n${(body ?? "").replace(/<!--.*?(?:-->|$)/gs, "")}`.trim(),
        isClosed: state === "closed",
        fromFork: head.repo?.full_name !== base.repo?.full_name,
      },
    }),
  );

const EVENTS: Record<string, z.ZodType<Target>> = {
  pull_request: OfPullRequest,
  pull_request_target: OfPullRequest,
  merge_group: z
    .object({ merge_group: z.object({ base_sha: GitId, head_sha: GitId }) })
    .transform(({ merge_group }) => ({ base: { commit: merge_group.base_sha }, head: merge_group.head_sha })),
};

export function readTarget(name: string, path: string): Target {
  const schema = EVENTS[name];
  if (!schema) throw new Error(`This check runs on ${Object.keys(EVENTS).join(", ")}, and not on ${name}.`);
  const parsed = schema.safeParse(JSON.parse(readFileSync(path, "utf8")));
  if (!parsed.success)
    throw new Error(`Cannot read the ${name} event. ${describeIssues(issuesOf(parsed.error))}.`);
  return parsed.data;
}
