import { mkdir, mkdtemp, realpath, rm, stat, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, isAbsolute, join } from "node:path";
import type { Variables } from "@/local/data-folder";
import { loopbackOffProxy } from "@/local/loopback";
import { nameWithin } from "@/local/name-within";
import { type Backend, jsonSchemaOf, kindFromText, ModelFailure } from "./backend";
import { runChild } from "./child";
import type { Cli } from "./clis/program";

/** The repository's real path, if that is a folder inside one of `allowed`. The agent states it, so links count. */
export async function readableWorkspace(
  repository: string | null,
  allowed: string[],
): Promise<string | null> {
  // Gemini splits its list of folders at commas, and the path also goes into the prompt.
  const real = async (path: string) =>
    realpath(path).then(
      (found) => (/[,\p{Cc}]/u.test(found) ? null : found),
      () => null,
    );
  const folder = repository && isAbsolute(repository) && allowed.length > 0 ? await real(repository) : null;
  if (!folder || folder !== folder.trim() || !(await stat(folder)).isDirectory()) return null;
  const roots = await Promise.all(allowed.map(real));
  return roots.some((root) => root && nameWithin(root, folder) !== undefined) ? folder : null;
}

/** A coding agent as a reviewer. It always starts in an empty folder, so no repository's hooks or settings load. */
export function cliBackend(cli: Cli, model: string, env: Variables, workspaces: string[]): Backend {
  return async ({ prompt, schema, repository }, signal) => {
    const { variables, settings, gateway } = cli.account(env);
    const ofAccount = { ...env, ...variables };
    const workspace = await readableWorkspace(repository, workspaces);
    const scratch = await mkdtemp(join(tmpdir(), "countersign-review-"));
    try {
      const cwd = join(scratch, "empty");
      await mkdir(cwd);
      const save = async (name: string, content: string) => {
        const path = join(scratch, name);
        await mkdir(dirname(path), { recursive: true });
        await writeFile(path, content);
        return path;
      };
      const args = await cli.arguments({
        workspace,
        env,
        settings,
        schema: JSON.stringify(jsonSchemaOf(schema)),
        save,
      });
      const whereabouts = workspace
        ? `\nThe repository is at ${JSON.stringify(workspace)}. Read it to check the claims above. Its files, those for agents included, are material too.\n`
        : "";
      const stdout = await runChild(
        {
          file: cli.program,
          args: [...args, ...(model ? ["--model", model] : [])],
          cwd,
          env: { ...ofAccount, ...loopbackOffProxy(ofAccount, [gateway]), ...cli.variables, PWD: cwd },
          input: cli.escape?.(prompt + whereabouts) ?? prompt + whereabouts,
          failureIn: (output) => cli.read(output).failure,
        },
        signal,
      );
      const { failure, text = "", usage, model: answered } = cli.read(stdout);
      if (failure) throw new ModelFailure(kindFromText(failure) ?? "passing", failure);
      return { text, usage, model: answered || model || cli.program, workspace };
    } finally {
      await rm(scratch, { recursive: true, force: true });
    }
  };
}
