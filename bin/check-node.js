// The command loads ES modules with `require`, which came with these versions.
if (!process.features.require_module) {
  require("./cannot-start.js")(
    `Countersign needs Node 20.19, or 22.12 or later. This is ${process.versions.node}.`,
  );
}
