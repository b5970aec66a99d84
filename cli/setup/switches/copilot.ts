import { dirname, join } from "node:path";
import { parse } from "jsonc-parser/lib/esm/main.js";
import { findRepository } from "@/cli/plans/repository";
import {
  type AgentEnvironment,
  decidingLayer,
  managedObstacle,
  type Obstacle,
  readLayer,
  switchedOff,
} from "./layers";

const MANAGED_FILE = "etc/github-copilot/managed-settings.json";
const PROJECT_FILES = [".claude", ".github/copilot"].flatMap((folder) => [
  `${folder}/settings.json`,
  `${folder}/settings.local.json`,
]);

export function copilotObstacle(hooksFile: string, { cwd, root }: AgentEnvironment): Obstacle | undefined {
  const project = findRepository(cwd) ?? cwd;
  const settings = [
    // Its help says that this one switches all hooks off, though 1.0.102 still runs those in files of their own.
    readLayer(join(dirname(hooksFile), "../settings.json"), parse),
    ...PROJECT_FILES.map((name) => readLayer(join(project, name), parse, "here")),
  ];
  const off = [[readLayer(hooksFile, parse)], settings]
    .map((layers) => decidingLayer(layers, "disableAllHooks"))
    .find((layer) => layer?.value === true);
  return off
    ? switchedOff(off, "sets disableAllHooks")
    : managedObstacle([readLayer(join(root, MANAGED_FILE), parse)]);
}
