// npm runs this for `npm install`, `npm pack` and an install from git, which need a build.
// It also runs it before every `npx countersign` in a checkout, which must not wait for one.
if (process.env.npm_command !== "exec") {
  // `npm pack --json` keeps standard output for itself.
  console.log = console.error;
  const { buildStages } = await import("./stages.js");
  await buildStages();
}
