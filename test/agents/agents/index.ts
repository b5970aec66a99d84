import { claude } from "./claude";
import { codex } from "./codex";
import { copilot } from "./copilot";
import { gemini } from "./gemini";

export const AGENTS = { claude, codex, gemini, copilot };
