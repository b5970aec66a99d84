import { expose } from "comlink";
import { compare, listLines } from "@/components/diff/sections";
import { prepare } from "./prepare";

const tasks = { prepare, compare, listLines };
export type Tasks = typeof tasks;

expose(tasks);
