import type { appRouter } from "./router";

export type AppRouter = typeof appRouter;
