import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { dataFolder, readSettingsFile } from "./data-folder";

function read(content: string | Buffer) {
  const folder = dataFolder({ COUNTERSIGN_DATA: mkdtempSync(join(tmpdir(), "settings-")) });
  onTestFinished(() => rmSync(folder.root, { recursive: true }));
  writeFileSync(folder.settings, content);
  return readSettingsFile(folder);
}

const SETTINGS = '{\r\n"COUNTERSIGN_WORKSPACES": "/srv/café"}';

test("settings may have a BOM and CRLF", () => {
  expect(read(`\uFEFF${SETTINGS}`)).toEqual({ COUNTERSIGN_WORKSPACES: "/srv/café" });
});

test.each([
  Buffer.from(`\uFEFF${SETTINGS}`, "utf16le"),
  Buffer.from('{"PORT": 4200}', "utf16le"),
  Buffer.from(SETTINGS, "latin1"),
])("settings in another encoding are refused, with the file and the cause: %#", (content) => {
  expect(() => read(content)).toThrow(/settings\.json: it is not UTF-8.*UTF-16/);
});
