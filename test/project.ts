import type { Command } from "@/server/protocol/command";
import { fingerprintOf, fingerprintOfSurroundings } from "@/server/protocol/run/fingerprint";
import { NOTHING_RECALLED } from "@/server/protocol/run/recalled";
import { refusalChanges, refusalsAt } from "@/server/protocol/run/refusals";
import type { State } from "@/server/protocol/state";

/** A project's refusals in memory, for scenarios. There a draft's `body` is the text itself, not a reference to it. */
export class Project {
  conventions = "";
  runs = 0;
  private readonly standing = new Map<string, object>();

  private keys({ anchor }, { body, attachments }) {
    const surroundings = fingerprintOfSurroundings({
      anchor,
      conventions: fingerprintOf(this.conventions),
      attachments: attachments.map(({ name, body }) => ({ name, content: fingerprintOf(body) })),
    });
    return { person: fingerprintOf(body), model: fingerprintOf(body) + surroundings };
  }

  recall(state: State, command: Command) {
    const subject = command.subject?.(state);
    if (!subject?.draft) return null;
    const keys = this.keys(subject.run, subject.draft);
    const bodies = state.plan.revisions.map(({ body }) => body);
    return {
      ...NOTHING_RECALLED,
      ...this.standing.get(keys.person),
      ...this.standing.get(keys.model),
      same_text: bodies.filter((body) => fingerprintOf(body) === keys.person),
    };
  }

  note(before: State, { run, plan }: State) {
    for (const change of refusalChanges(before.plan, plan)) {
      const key = this.keys(run, change.revision)[change.by];
      if (change.effect === "lift") this.standing.delete(key);
      else this.standing.set(key, refusalsAt(run, plan, change));
    }
  }
}
