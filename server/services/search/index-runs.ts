import type { App } from "@/server/services/context";

export async function indexForSearch(_app: App): Promise<void> {}
