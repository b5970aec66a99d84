import { expect, test } from "vitest";
import { isLoopback, loopbackOffProxy } from "./loopback";

test.each([
  ["http://127.0.0.1:4100", true],
  ["http://127.8.0.2", true],
  ["http://127.1", true],
  ["http://LOCALHOST.", true],
  ["http://gate.localhost", true],
  ["http://0.0.0.0:11434", true],
  ["http://[0:0:0:0:0:0:0:1]:4100", true],
  ["http://[::ffff:127.0.0.1]", true],
  ["http://192.168.1.5:4100", false],
  ["https://localhost.example.com", false],
  ["http://127.0.0.1.example", false],
  ["http://notlocalhost", false],
])("%s is on this machine: %s", (url, expected) => {
  expect(isLoopback(url)).toBe(expected);
});

test("another program's exceptions to the proxy keep the user's, and gain this machine's addresses", () => {
  const addresses = ["http://127.0.0.2:1", "https://vendor.example", "no address", undefined];
  expect(loopbackOffProxy({ NO_PROXY: ".corp" }, addresses).no_proxy).toBe(
    ".corp,localhost,127.0.0.1,::1,[::1],127.0.0.2",
  );
  expect(loopbackOffProxy({ no_proxy: "*" })).toEqual({ no_proxy: "*", NO_PROXY: "*" });
});
