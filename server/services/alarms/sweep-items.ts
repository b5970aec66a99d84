import type { App } from "@/server/services/context";

export async function sweepItems(_app: App): Promise<void> {}
