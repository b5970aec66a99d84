import { claude } from "./claude";
import { codex } from "./codex";
import { gemini } from "./gemini";

export const AGENTS = { claude, codex, gemini };
