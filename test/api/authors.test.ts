import { expect, onTestFinished, test } from "vitest";
import { startTestServer } from "@/test/harness/in-process";
import { startMockModels } from "@/test/harness/models";
import { judgesWork, observedRuns } from "@/test/observed-runs";

test("a family that writes a later revision or attempt does not judge it", async () => {
  const models = await startMockModels();
  models.script(judgesWork);
  const server = await startTestServer(models.variables("compatible:llama-test"));
  onTestFinished(() => server.stop().then(() => models.close()));
  const runs = observedRuns(server);
  const reviewersFamily = { author: { model: "llama-4" } };
  const external_id = "taken over";
  await runs.plan({ plan: "Take a risky step, too.", external_id });
  expect(await runs.plan({ external_id, wait: 0, ...reviewersFamily })).toMatchObject({
    author: { family: "anthropic+meta" },
    waiting_on: "person",
  });
  expect(await runs.submit(await runs.start(), undefined, reviewersFamily)).toMatchObject({
    signature: null,
    run: { waiting_on: "person" },
  });
});
