/** Says why, and exits. Codex and Gemini CLI hide the words of a hook that fails, so there the hook answers. */
module.exports = function cannotStart(why) {
  const [command, agent] = process.argv.slice(2);
  const systemMessage = `Countersign: plans are not reviewed. ${why}`;
  const answers = {
    codex: { systemMessage },
    gemini: { systemMessage, decision: "deny", reason: systemMessage },
  };
  // To deny here would block the user's every prompt.
  const warning = process.argv.includes("--warn") && {
    systemMessage: `Countersign: work is not signed. ${why}`,
  };
  const answer = command === "hook" && (warning || answers[agent]);
  if (answer) console.log(JSON.stringify(answer));
  else console.error(why);
  process.exit(answer ? 0 : 2);
};
