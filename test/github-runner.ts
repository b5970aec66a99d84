import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { parse } from "yaml";
import { PACKAGE_ROOT } from "@/local/package-root";
import { Repository, temporaryFolder } from "./repository";

const ACTION = parse(readFileSync(join(PACKAGE_ROOT, "action.yml"), "utf8"));
export const JOB_TOKEN = "ghs_theJobsOwnToken0123456789";

/** The fields that the action reads of a `pull_request` event, as GitHub documents them. */
export function pullRequestEvent(
  remote: Repository,
  branch: string,
  fields: object = {},
  from = "acme/shop",
) {
  const side = (ref: string, full_name: string) => ({
    ref,
    sha: remote.git("rev-parse", ref),
    repo: { full_name },
  });
  const html_url = `https://github.example.com/acme/shop/pull/${Number.parseInt(branch.slice(-6), 16)}`;
  const pull_request = { html_url, title: "Limit the logins", body: null, ...fields };
  return {
    action: "synchronize",
    pull_request: { ...pull_request, base: side("main", "acme/shop"), head: side(branch, from) },
  };
}

/** As GitHub and actions/checkout leave it: the merge commit of the pull request alone, with no history. */
export function checkOutMerge(remote: Repository, branch: string): Repository {
  const tree = remote.git("merge-tree", "--write-tree", "main", branch);
  const identity = ["-c", "user.name=GitHub", "-c", "user.email=noreply@example.test"];
  const merge = remote.git(...identity, "commit-tree", "-p", "main", "-p", branch, "-m", "Merge", tree);
  remote.git("update-ref", "refs/pull/1/merge", merge);
  const clone = Repository.create();
  clone.git("remote", "add", "origin", `file://${remote.root}`);
  clone.shell(
    "git fetch -q --depth=1 origin +refs/pull/1/merge:refs/remotes/pull/1/merge; git checkout -q pull/1/merge",
  );
  return clone;
}

/** Runs action.yml's one step as GitHub's runner does. */
export async function runAction(clone: Repository, inputs: object, event: object, variables: object = {}) {
  const folder = temporaryFolder();
  const file = (name: string, content = "") => {
    writeFileSync(join(folder, name), content);
    return join(folder, name);
  };
  const [step] = ACTION.runs.steps;
  const given = (name: string) =>
    String(inputs[name] ?? ACTION.inputs[name].default ?? "").replace(/\$\{\{ github\.token }}/, JOB_TOKEN);
  const env = {
    ...{
      PATH: process.env.PATH,
      HOME: folder,
      RUNNER_TEMP: folder,
      CI: "true",
      GITHUB_ACTION_PATH: PACKAGE_ROOT,
    },
    ...{ GITHUB_EVENT_NAME: "pull_request", GITHUB_EVENT_PATH: file("event", JSON.stringify(event)) },
    ...{ GITHUB_STEP_SUMMARY: file("summary"), GITHUB_OUTPUT: file("output"), GITHUB_ENV: file("env") },
    ...Object.fromEntries(
      Object.entries<string>(step.env).map(([name, value]) => [name, given(/inputs\.(\w+)/.exec(value)[1])]),
    ),
    ...{ GITHUB_SERVER_URL: "https://github.example.com", ...variables },
  };
  const words = ["--noprofile", "--norc", "-eo", "pipefail", file("step.sh", step.run)];
  const { exitCode, all } = await execa("bash", words, {
    cwd: clone.root,
    env,
    extendEnv: false,
    reject: false,
    all: true,
  });
  const obeyed = all.replace(/^::stop-commands::(.+)\n[\s\S]*?\n::\1::$/gm, "");
  const outputs = readFileSync(env.GITHUB_OUTPUT, "utf8").matchAll(/^([\w-]+)=(.*)$/gm);
  return {
    exitCode,
    log: all,
    commands: obeyed.match(/^\s*::.*|.*##\[.*/gm)?.map((line) => line.trim()) ?? [],
    summary: readFileSync(env.GITHUB_STEP_SUMMARY, "utf8"),
    outputs: Object.fromEntries([...outputs].map(([, name, value]) => [name, value])),
  };
}
