import { protocol } from "@electric-sql/pglite";
import fc from "fast-check";
import { expect, test } from "vitest";
import { requestReader } from "./relay";

const { serialize } = protocol;
const request = fc.oneof(
  fc.constant([serialize.startup({ user: "postgres" })]),
  fc.string().map((text) => [serialize.query(text)]),
  fc
    .string()
    .map((text) => [serialize.parse({ text }), serialize.bind(), serialize.execute(), serialize.sync()]),
);

test("however the bytes arrive, whole requests come out in order, and an unfinished one never does", () => {
  const property = fc.property(fc.array(request), fc.integer({ min: 1, max: 80 }), (parts, size) => {
    const requests = parts.map((messages) => Buffer.concat(messages));
    const bytes = Buffer.concat([...requests, serialize.parse({ text: "DELETE" }), serialize.execute()]);
    const heard: Buffer[] = [];
    const read = requestReader((whole) => heard.push(whole));
    for (let at = 0; at < bytes.length; at += size) read(bytes.subarray(at, at + size));
    expect(heard).toEqual(requests);
  });
  fc.assert(property, { seed: 1 });
});
