import { router } from "@/server/api/trpc";

export const channels = router({});
