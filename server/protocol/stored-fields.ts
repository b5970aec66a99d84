import { z } from "zod";
import { isUuid } from "./ids";

// The bounds are for imported files, which anyone can write. They are far above what the rules let a run reach.

export const Count = z.int32().min(0);
export const TokenCount = z.int().min(0).max(1e12);
export const ShortText = z.string().max(4000);
export const Timestamp = z.iso.datetime();
export const Uuid = z.string().refine(isUuid, "must be a UUID");
export const Sha256 = z.string().regex(/^[0-9a-f]{64}$/);
export const RefId = z.string().regex(/^[\w-]{1,100}$/);
