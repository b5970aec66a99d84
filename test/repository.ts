import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";

export type FileContents = Record<string, string | Buffer | null>;

/** A folder that is removed when the test ends. */
export function temporaryFolder(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "countersign-repository-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Keeps out the developer's own settings, and the variables that a git hook sets. */
function environment() {
  const others = Object.entries(process.env).filter(([name]) => !name.startsWith("GIT_"));
  return {
    ...Object.fromEntries(others),
    GIT_CONFIG_GLOBAL: "/dev/null",
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_EDITOR: "true",
  };
}

/** A real git repository, which is removed when the test ends. */
export class Repository {
  constructor(readonly root: string) {}

  /** On the branch `main`, with the files committed. With none, it has no commit. */
  static create(files: FileContents = {}, ...initOptions: string[]): Repository {
    const repository = new Repository(temporaryFolder());
    repository.git("init", "--quiet", "--initial-branch=main", "--template=", ...initOptions);
    repository.configure("developer");
    if (Object.keys(files).length > 0) repository.commit(files);
    return repository;
  }

  private configure(name: string): void {
    const settings = `[user]\nname = ${name}\nemail = ${name}@example.test\n[gc]\nauto = 0\n[maintenance]\nauto = false\n`;
    writeFileSync(this.path(".git/config"), settings, { flag: "a" });
  }

  path(name: string): string {
    return join(this.root, name);
  }

  private run(program: string, words: string[]): string {
    return execFileSync(program, words, {
      cwd: this.root,
      env: environment(),
      encoding: "utf8",
      stdio: "pipe",
    }).trim();
  }

  git(...words: string[]): string {
    return this.run("git", words);
  }

  /** Runs a script, and throws at the first command that fails. */
  shell(script: string): string {
    return this.run("sh", ["-ec", script]);
  }

  read(name: string): string {
    return readFileSync(this.path(name), "utf8");
  }

  /** Null deletes a file. */
  write(files: FileContents): void {
    for (const [name, content] of Object.entries(files)) {
      if (content === null) rmSync(this.path(name), { recursive: true });
      else {
        mkdirSync(dirname(this.path(name)), { recursive: true });
        writeFileSync(this.path(name), content);
      }
    }
  }

  /** Writes the files, and commits all that has changed. */
  commit(files: FileContents = {}): void {
    this.write(files);
    this.shell("git add --all; git commit --quiet --allow-empty --message Change");
  }

  /** Pushes `main` to a new remote, `origin`, and gives a colleague's clone of that. */
  addRemote(): Repository {
    const [remote, colleague] = [temporaryFolder(), new Repository(temporaryFolder())];
    this.git("init", "--quiet", "--bare", "--initial-branch=main", "--template=", remote);
    this.git("remote", "add", "origin", remote);
    this.git("push", "--quiet", "--set-upstream", "origin", "main");
    colleague.git("clone", "--quiet", "--template=", remote, ".");
    colleague.configure("colleague");
    return colleague;
  }
}
