import { expect, test } from "vitest";
import { repositoryName } from "./list-columns";

test.each([
  ["https://github.com/acme/shop.git", "github.com/acme/shop"],
  ["https://ci:pass@word@GitHub.com/acme/shop/", "github.com/acme/shop"],
  ["git@github.com:acme/shop.git", "github.com/acme/shop"],
  ["github.com:acme/shop", "github.com/acme/shop"],
  ["ssh://git@github.com:22/acme/shop.git/", "github.com/acme/shop"],
  ["file:///srv/shop.git", "file:///srv/shop.git"],
  ["/home/a@b/shop:2.git", "/home/a@b/shop:2.git"],
  ["C:\\code\\shop", "C:\\code\\shop"],
  ["C:/code/shop", "C:/code/shop"],
  ["/a\0b", "/a\uFFFDb"],
  [`/${"x".repeat(298)}😀`, `/${"x".repeat(298)}\uFFFD`],
])("the repository %j is named %j, which names itself", (address, name) => {
  expect([repositoryName(address), repositoryName(name)]).toEqual([name, name]);
});
