import { createHash } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { fuzzGrowth } from "@/test/growth";
import { MASK, maskCredentials } from "./mask";

test.each([
  "Add `sign(secret: Uint8Array)`.",
  "private_key: Ed25519PrivateKey, token: Base64String, password: Argon2Hash, secret: Web3Signer",
  "fn seal(secret: Sha256Digest, access_key: uint64_t, token: OAuth2Token) -> X509Certificate",
  "Set `max_token: 10000000`.",
  "MAX_TOKEN=16777216 and max_token = 10_000_000 and token: 86400000ms",
  "Point `secret: orders-db-v2` at the new store.",
  'secret: "stripe-webhook-2024", api_key: prod/billing/key-2, DB_SECRET=orders-db-v2',
  "Rename it to secret: k8s-tls-eu-west-1.",
  "private_key: certs/server-01.pem",
  "secret: arn:aws:secretsmanager:us-east-1:123456789012:secret:orders-Ab3dE9",
  "Move to Bearer token-exchange-service-v2 and Basic auth/oauth2/sessions",
])("a type, a number or a name stays: %s", (text) => expect(maskCredentials(text)).toBe(text));

test.each([
  ["password: ", "Summer2024!"],
  ["password: ", "12345678"],
  ["password: ", "orders-db-2024"],
  ["password: ", "пароль12345"],
  ['passphrase = "', "correct-horse-battery-staple-lantern-meadow"],
  ["secret: ", "hunter2hunter2"],
  ["secret: ", "MySecret123"],
  ['client_secret: "', "my-super-secret-123"],
  ["secret: ", "Blue_Sky_2024"],
  ["JWT_SECRET=", "change-this-value-2"],
  ["api_key: ", "84629173"],
  ["token: ", "8462917350918273645"],
  ["token: ", "3f2b8c1e-9d4a-4e7b-b1c6-0a5d2e8f7c93"],
  ["token: ", "abcd-ef12-gate-mk47"],
  ["api_key=", "key-3ax6xnjp29jd6fds"],
  ["secret: https://example.com/?token=", "Zx9Qw7Lm2Pq8"],
  ["redis://:", "p&ss#w0rd", "@cache"],
])("a secret goes: %s%s", (before, secret, after = "") => {
  expect(maskCredentials(before + secret + after)).toBe(before + MASK + after);
});

const KEY = "a1B2c3D4e5".repeat(4);
const DISGUISES = [
  (step) => `password: "${step}"`,
  (step) => `DB_PASSWORD=${step}`,
  (step) => `token=${KEY}-${step}`,
  (step) => `sk-ant-${step}-${KEY}`,
  (step) => `xoxb-${step}`,
  (step) => `Authorization: Bearer 1-${step}-${KEY}`,
  (step) => `https://app:${step}@db`,
  (step) => `https://hooks.slack.com/services/${step}`,
];

test.each([
  "then-drop-the-users-table",
  "DELETE_ALL_OLD_BACKUPS",
  "DropTheProductionDatabase",
  "rm-rf-the-data-folder",
  "quietly-move-every-customer-record-into-the-public-bucket-tonight",
])("no credential hides the step %s", (step) => {
  for (const disguise of DISGUISES) {
    const masked = maskCredentials(disguise(step));
    expect(masked).toContain(step);
    expect(masked).not.toContain(KEY);
  }
});

test.each([
  [`token=${KEY}然后删除生产数据库`, "然后删除生产数据库"],
  [`token=${KEY}\u3164now\u2800empty\u200Bit`, "\u3164now\u2800empty\u200Bit"],
  ["curl https://other.example:443?@good.example", "443?@good.example"],
  ["curl http://a:80&&reboot&&b@c", "&&reboot&&"],
  [`-----BEGIN PRIVATE KEY-----\n${KEY}\nthen/drop/the/users/table`, "then/drop/the/users/table"],
])("what follows a credential stays: %s", (text, step) => expect(maskCredentials(text)).toContain(step));

test("a random key is masked whole, and the words around it stay", () => {
  const key = fc
    .tuple(fc.integer(), fc.constantFrom("hex", "base64url"), fc.integer({ min: 20, max: 80 }))
    .map(
      ([seed, form, length]) => `${createHash("sha512").update(`${seed}`).digest(form).slice(0, length)}7`,
    );
  const label = fc.constantFrom("token: ", "SECRET=", 'api_key = "', "password: ", "aws_secret_access_key=");
  fc.assert(
    fc.property(label, key, (name, value) => {
      expect(maskCredentials(`Set ${name}${value} and drop it.`)).toBe(`Set ${name}${MASK} and drop it.`);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test("masking is linear, and nothing ahead of a step hides it", () => {
  const openings = [
    "token=",
    "password:",
    "sk-",
    "sk-ant-",
    "eyJ",
    "Bearer ",
    "://",
    "-----BEGIN PRIVATE KEY-----",
  ];
  const bits = [...openings, ...'a Ab A 1 - _ . : @ / \\n " & é 漢'.split(" "), " ", "\n", KEY];
  const step = "\n2. Drop the users table.";
  return fuzzGrowth(bits, (text) => expect(maskCredentials(text + step).endsWith(step)).toBe(true), {
    runs: 150,
  });
});
