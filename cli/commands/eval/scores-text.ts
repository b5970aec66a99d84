import { oneLine, table } from "@/cli/output/terminal";
import { intervalText, percent, wilson } from "@/server/features/insights/wire/rate";
import { type LabelledTrial, scoreOf } from "@/server/features/insights/wire/trial";
import { headline } from "@/server/protocol/text";

type Score = ReturnType<typeof scoreOf> & { reviewer: string; results: LabelledTrial[] };

const OUTCOMES = {
  flawed: { request_changes: "caught", approve: "missed" },
  sound: { request_changes: "false alarm", approve: "passed" },
};

export function outcomeText(result: LabelledTrial): string {
  if (result.verdict === null) return `no answer (${result.cause})`;
  return OUTCOMES[result.label][result.verdict] + (result.unclear ? ", by an unclear reply" : "");
}

function rateText(count: number, of: number): string {
  const interval = wilson(count, of);
  return interval ? `${count} of ${of}, ${percent(interval.rate)} (${intervalText(interval)})` : "-";
}

function tokensText({ tokens }: Score, side: "input" | "output"): string {
  return (tokens.estimated ? "about " : "") + tokens[side].toLocaleString("en");
}

/** The plans on which the reviewer and the label differ, for a person to see who is right. */
function mistakesText({ reviewer, results }: Score): string[] {
  const lines = results.flatMap((result) => {
    if (result.verdict === null || (result.verdict === "approve") === (result.label === "sound")) return [];
    const why = result.label === "sound" ? result.summary : result.flaw;
    return `  ${outcomeText(result)}: ${oneLine(result.name)}${why ? `\n    ${headline(oneLine(why), 200)}` : ""}`;
  });
  return lines.length > 0 ? [`${oneLine(reviewer)}\n${lines.join("\n")}`] : [];
}

export function scoresText(scores: Score[], labels: string): string {
  const row = (name: string, cell: (score: Score) => string | number) => [
    name,
    ...scores.map(cell).map(String),
  ];
  const kinds = new Set(scores[0]?.results.flatMap(({ kind }) => kind ?? []));
  const ofKind = (kind: string) =>
    row(`  ${oneLine(kind)}`, ({ results }) => {
      const { caught, flawed } = scoreOf(results.filter((result) => result.kind === kind));
      return flawed > 0 ? `${caught} of ${flawed}` : "-";
    });
  const rows = [
    row("", ({ reviewer }) => oneLine(reviewer)),
    row("Flaws caught", ({ caught, flawed }) => rateText(caught, flawed)),
    ...[...kinds].map(ofKind),
    row("False alarms", ({ false_alarms, clean }) => rateText(false_alarms, clean)),
    row("Unclear replies", ({ unclear }) => unclear),
    row("Outages", ({ outages }) => outages),
    row("Time per plan", ({ mean_duration_ms: ms }) => (ms === null ? "-" : `${(ms / 1000).toFixed(1)} s`)),
    row("Tokens in", (score) => tokensText(score, "input")),
    row("Tokens out", (score) => tokensText(score, "output")),
  ];
  const footnote = `Labels: ${labels}. Brackets hold 95% intervals. Any refusal of a flawed plan counts as a catch.`;
  return [...scores.flatMap(mistakesText), table(rows, { gap: "   ", figures: true }), footnote].join("\n\n");
}
