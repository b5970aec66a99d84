// This feature came with exactly the versions that `engines` in package.json allows.
if (!process.features.require_module) {
  require("./cannot-start.js")(
    `Countersign needs Node 20.19, or 22.12 or later. This is ${process.versions.node}.`,
  );
}
