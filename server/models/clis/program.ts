import type { Account } from "@/local/cli-accounts/account";
import type { Variables } from "@/local/data-folder";
import type { Reply } from "@/server/models/backend";

export type Cli = {
  program: string;
  family: string;
  account(variables: Variables): Account;
  variables?: Variables;
  arguments(call: {
    workspace: string | null;
    schema: string;
    env: Variables;
    settings: Account["settings"];
    /** Writes a file for this call, and gives its path. */
    save(name: string, content: string): Promise<string>;
  }): Promise<string[]>;
  escape?(prompt: string): string;
  read(stdout: string): Partial<Reply> & { failure?: string };
};

/** These programs use a small model on the side. The one that wrote most gave the review. */
export function busiest<T>(models: Record<string, T> = {}, output: (use: T) => number | undefined) {
  return Object.entries(models).sort(
    ([, left], [, right]) => (output(right) ?? 0) - (output(left) ?? 0),
  )[0]?.[0];
}
