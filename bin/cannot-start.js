/** Says why, and exits. All but Claude Code hide the words of a hook that fails, so there the hook answers. */
module.exports = function cannotStart(why) {
  const [command, agent] = process.argv.slice(2);
  const line = (message) =>
    agent === "copilot" ? { type: "progress", message } : { systemMessage: message };
  const reason = `Countersign: plans are not reviewed. ${why}`;
  const answers = {
    codex: [line(reason)],
    gemini: [{ systemMessage: reason, decision: "deny", reason }],
    copilot: [line(reason), { permissionDecision: "deny", permissionDecisionReason: reason }],
  };
  // To deny here would block the user's every prompt.
  const warning = process.argv.includes("--warn") && [line(`Countersign: work is not signed. ${why}`)];
  const answer = command === "hook" && (warning || answers[agent]);
  if (answer) console.log(answer.map((part) => JSON.stringify(part)).join("\n"));
  else console.error(why);
  process.exit(answer ? 0 : 2);
};
