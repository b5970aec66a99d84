import { router } from "@/server/api/trpc";

export const records = router({});
