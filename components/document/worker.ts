import { expose } from "comlink";
import { listHunks } from "@/components/diff/hunks";
import { compare, listLines } from "@/components/diff/sections";
import { prepare } from "./prepare";

const tasks = { listHunks, prepare, compare, listLines };
export type Tasks = typeof tasks;

expose(tasks);
