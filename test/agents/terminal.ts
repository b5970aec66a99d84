import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import type { Variables } from "../harness/processes";

const TIMEOUT_MS = 60_000;

export async function waitFor(what: string, holds: () => unknown): Promise<void> {
  const deadline = Date.now() + TIMEOUT_MS;
  while (!(await holds())) {
    if (Date.now() > deadline) throw new Error(`Waited ${TIMEOUT_MS / 1000} s in vain for ${what}.`);
    await sleep(150);
  }
}

/** One window of a tmux server of its own, used as a person would use it. */
export class Terminal {
  private saved = 0;

  constructor(
    private readonly env: Variables,
    private readonly screensFolder: string,
  ) {}

  private async tmux(...words: string[]): Promise<string> {
    const options = { env: this.env, extendEnv: false };
    return (await execa("tmux", ["-u", "-S", join(this.env.HOME, "tmux"), ...words], options)).stdout;
  }

  async open(command: string, cwd: string): Promise<void> {
    // The shell that follows keeps a crashed agent's last words on the screen.
    await this.tmux("new-session", "-d", "-x", "110", "-y", "60", "-c", cwd, `${command}; exec sh`);
  }

  /** Closes the window with whatever runs in it, and opens another. */
  async reopen(command: string, cwd: string): Promise<void> {
    await this.tmux("set-option", "-s", "exit-empty", "off");
    await this.tmux("kill-session");
    await this.open(command, cwd);
  }

  screen(): Promise<string> {
    return this.tmux("capture-pane", "-p");
  }

  /** Lines are joined first, so that a pattern holds wherever the agent wraps them. */
  async shows(pattern: RegExp): Promise<boolean> {
    return pattern.test((await this.screen()).replace(/[\s│┃]+/g, " "));
  }

  until(pattern: RegExp): Promise<void> {
    return waitFor(`${pattern} on the screen`, () => this.shows(pattern));
  }

  /** A spinner blinks out between two steps of a turn, so one look is not enough. */
  untilGone(pattern: RegExp): Promise<void> {
    let looks = 0;
    return waitFor(`${pattern} to leave the screen`, async () => {
      looks = (await this.shows(pattern)) ? 0 : looks + 1;
      return looks === 6;
    });
  }

  async press(key: string): Promise<void> {
    // Agents take keys that come at once for pasted text, and ignore those that come as a dialog opens.
    await sleep(400);
    await this.tmux("send-keys", key);
  }

  async type(text: string): Promise<void> {
    await sleep(400);
    await this.tmux("send-keys", "-l", text);
    await this.until(new RegExp(text.slice(-20).replace(/\W/g, ".")));
    await this.press("Enter");
  }

  /** Moves a menu's cursor down to `option`, and takes it. */
  async choose(option: string): Promise<void> {
    await this.moveTo(option);
    await this.press("Enter");
  }

  async moveTo(option: string): Promise<void> {
    await this.until(new RegExp(`\\d\\. ${option}`));
    const number = new RegExp(`(\\d)\\.\\s+${option}`).exec(await this.screen())?.[1];
    await waitFor(`the cursor on "${option}"`, async () => {
      const cursor = [...(await this.screen()).matchAll(/[❯›●] (\d)\. /g)].at(-1)?.[1];
      if (cursor === number) return true;
      await this.press(cursor < number ? "Down" : "Up");
      await sleep(300);
    });
  }

  /** Saves the screen as text, and with its colours for `cat`. */
  async save(stage: string): Promise<void> {
    mkdirSync(this.screensFolder, { recursive: true });
    const path = join(this.screensFolder, `${++this.saved}-${stage}`);
    writeFileSync(`${path}.txt`, `${await this.screen()}\n`);
    writeFileSync(`${path}.ansi`, `${await this.tmux("capture-pane", "-p", "-e")}\n`);
  }
}
