import { router } from "@/server/api/trpc";

export const insights = router({});
