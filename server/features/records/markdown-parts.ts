import type { ReadBody } from "@/server/engine/store/bodies";
import type { Actor } from "@/server/protocol/actor";
import type { facts } from "@/server/protocol/markdown-text";
import type { BodyRef } from "@/server/protocol/run/records";

export type OpenBodies = (refs: (BodyRef | null)[]) => Promise<ReadBody>;
export type Pair = Parameters<typeof facts>[number];

export const who = ({ name, kind }: Actor) => (kind === "system" ? name : `${name} (${kind})`);
export const words = (name: string) => name.replaceAll("_", " ");
export const each = (label: string, values: string[]) => values.map((value): Pair => [label, value]);

/** In code and names, what cannot be seen is marked, and a lone carriage return starts no line. */
export const marked = (code: string) => code.replace(/\p{Default_Ignorable_Code_Point}|\r(?!\n)/gu, "\uFFFD");
export const named = (name: string) => marked(JSON.stringify(name));
