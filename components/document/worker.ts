import { expose } from "comlink";
import { showDiff } from "@/components/diff/hunks";
import { compare, listLines } from "@/components/diff/sections";
import { prepare } from "./prepare";

const tasks = { showDiff, prepare, compare, listLines };
export type Tasks = typeof tasks;

expose(tasks);
