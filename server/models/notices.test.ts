import { expect, test } from "vitest";
import { readReview } from "@/server/protocol/review/read-verdict";
import { ReviewReply } from "@/server/protocol/review/reply";
import { approve, refuse } from "@/test/harness/models";
import { withoutNotices } from "./notices";

const prompt = "Review this plan.";
const review = (reply: string) => readReview(reply, prompt);
const given = (text: string, read = review) =>
  withoutNotices(async () => ({ text, model: "scripted" }))(
    { prompt, schema: ReviewReply, read, repository: null },
    new AbortController().signal,
  );

test.each([
  ["You have hit your usage limit. Try again at 5pm.", "lasting"],
  ["You've hit your limit · resets 5pm", "lasting"],
  ["5-hour limit reached ∙ resets 3am", "passing"],
  ["Your credit balance is too low.", "lasting"],
  ["You exceeded your current quota, please check your plan and billing details.", "passing"],
  ["This request would exceed your rate limit. Please try again later.", "passing"],
  ["Loaded cached credentials.\n[API Error: RESOURCE_EXHAUSTED]", "passing"],
  ["API Error: Request rejected (429)", "passing"],
  ["FAILED: quota exceeded", "passing"],
  ["Status: FAILED\nYou have hit your usage limit.", "lasting"],
  ["Not logged in · Please run /login", "lasting"],
  ["Your session has expired. Please sign in again.", "passing"],
  ["401 Unauthorized", "passing"],
  ["\u001b[31mError:\u001b[0m no route to the model", "passing"],
  ["TypeError: fetch failed\n    at main (review.js:3:9)", "passing"],
  ["review.sh: line 3: llm: command not found", "passing"],
  ["Prompt is too long", "too_long"],
  ['{"error":{"message":"Pay up; you should top up.","type":"insufficient_quota"}}', "lasting"],
  ['{"type":"result","is_error":true,"result":"No."}', "passing"],
  [`<!DOCTYPE html><html><body>${"<p>Down for repairs</p>".repeat(200)}`, "passing"],
  ['Traceback (most recent call last):\n  File "handle.py", line 1\nKeyError: 0', "passing"],
])("%j is an outage", async (text, kind) => {
  await expect(given(text)).rejects.toMatchObject({ kind, detail: { spent: undefined } });
});

test.each([
  "VERDICT: REQUEST CHANGES\nYou have hit your usage limit. Try again at 5pm.",
  "Rate limit exceeded errors are never retried.\n\nVERDICT: REQUEST CHANGES",
  "Rejected: no retry after too many requests.",
  "FAIL: the API key is invalid once it is rotated.",
  "LGTM. A 429 Too Many Requests is covered.",
  "Error: the plan drops the table before the backup.",
  "Once the quota is exceeded, step 3 loses data.",
  "The import would run out of quota by noon.",
  "Nothing handles an expired API key.",
  "Rate limits and quotas are not covered.",
  "The context window is too small for these documents.",
  "Users who are not logged in can read every order.",
  "The worker gets rate limited and then loses its jobs.",
  "<think>Hm.</think>Quota exceeded.",
  `Quota exceeded is what users will see. ${"There is more to say. ".repeat(80)}`,
  JSON.stringify(refuse("Error: usage limit reached")),
  JSON.stringify({ ...approve(), error: "none" }),
])("%j stays the reviewer's reply", async (text) => {
  expect((await given(text)).text).toBe(text);
});

test("a test of the connection, which takes any text, does not take a notice", async () => {
  const anything = () => ({ kind: "clear", value: null });
  await expect(given("You have hit your usage limit.", anything)).rejects.toThrow("usage limit");
  expect((await given('{"ok": true}', anything)).text).toBe('{"ok": true}');
});
