import type { App } from "@/server/services/context";

export async function tallyRuns(_app: App): Promise<void> {}
