import { router } from "@/server/api/trpc";

export const links = router({});
