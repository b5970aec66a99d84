import { operationsOf } from "@/server/engine/calls/operations";
import { appRouter } from "./router";

export const OPERATIONS = operationsOf(appRouter);

export const REST_OPERATIONS = OPERATIONS.flatMap((operation) => {
  const [method, path] = operation.meta.rest?.split(" ") ?? [];
  if (!method || !path) return [];
  const params = [...path.matchAll(/\{(\w+)\}/g)].map(([, name = ""]) => name);
  return { ...operation, method, path, params };
});

export type RestOperation = (typeof REST_OPERATIONS)[number];
