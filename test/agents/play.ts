// Plays one scene. `main.ts` starts this in namespaces that end with it, so it has nothing to stop.
import { networkInterfaces } from "node:os";
import { fail } from "@/scripts/run.js";
import { startRig } from "./rig";
import { scenesFor } from "./scenes";

// Some agents try to update themselves, whatever their settings say.
if (Object.keys(networkInterfaces()).join() !== "lo") {
  fail("Agents run only where there is no network but loopback. Use: npm run check:agents");
}

const [agent, scene, home] = process.argv.slice(2);
const rig = await startRig(agent, scene, home);
try {
  await rig.openAgent();
  await scenesFor(rig.agent)[scene](rig);
} catch (error) {
  console.error(error);
  await rig.terminal.save("failed");
  fail(`\n${(await rig.terminal.screen()).trimEnd()}\n`);
}
process.exit(0);
