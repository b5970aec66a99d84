import { expect, test } from "vitest";
import { hostOf, isPrivateLiteral, isPublicAddress } from "./addresses";

test.each([
  ...["127.0.0.1", "127.9.9.9", "0.0.0.0", "10.1.2.3", "172.16.0.1", "172.31.255.255", "192.168.1.1"],
  ...[
    "169.254.169.254",
    "100.64.0.1",
    "198.18.0.1",
    "192.0.0.8",
    "224.0.0.1",
    "240.0.0.1",
    "255.255.255.255",
  ],
  ...["::", "::1", "fe80::1", "fe80::1%eth0", "fd00::1", "fec0::1", "ff02::1", "2001:db8::1"],
  ...["::ffff:10.0.0.1", "::ffff:7f00:1", "::7f00:1", "64:ff9b::a00:1", "2002:a00:1::", "2001:0:a00:1::"],
  ...["", "example.com", "0x7f.1", "2130706433", "010.0.0.1"],
])("%s is not public", (address) => {
  expect(isPublicAddress(address)).toBe(false);
});

test.each(["8.8.8.8", "172.32.0.1", "100.128.0.1", "2606:4700:4700::1111"])("%s is public", (address) => {
  expect(isPublicAddress(address)).toBe(true);
});

test.each(["http://2130706433/", "http://0x7f.1/", "http://[::ffff:127.0.0.1]/", "smtp://a:b@[::1]:25"])(
  "%s is seen to be private however it is spelt",
  (url) => {
    expect(isPrivateLiteral(hostOf(url))).toBe(true);
  },
);
