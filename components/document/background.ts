import { skipToken, useQuery } from "@tanstack/react-query";
import { type Remote, wrap } from "comlink";
import { IMMUTABLE } from "@/components/api/trpc";
import type { Tasks } from "./worker";

/** Starts a worker on first use, and again after one that failed to load. */
export function lazyWorker<Api>(start: () => Worker) {
  let running: { api: Remote<Api>; failed: Promise<never> } | undefined;
  return <Result>(task: (api: Remote<Api>) => Promise<Result>): Promise<Result> => {
    if (!running) {
      const worker = start();
      const failed = new Promise<never>((_, reject) => {
        worker.onerror = () => {
          running = undefined;
          reject(new Error("A part of this page did not load. Check the connection."));
        };
      });
      running = { api: wrap<Api>(worker), failed };
    }
    return Promise.race([task(running.api), running.failed]);
  };
}

const inWorker = lazyWorker<Tasks>(() => new Worker(new URL("./worker.ts", import.meta.url)));

/** Parses or compares off the page's thread. `key` must change whenever the input does. Without a task, it waits. */
export function useBackground<Result>(key: unknown[], task?: (tasks: Remote<Tasks>) => Promise<Result>) {
  return useQuery({
    queryKey: [["background"], {}, ...key],
    queryFn: task ? () => inWorker(task) : skipToken,
    retry: false,
    gcTime: 60_000,
    ...IMMUTABLE,
  });
}
