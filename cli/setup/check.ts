export type Check = { name: string; state: "ok" | "warn" | "fail"; detail: string; fix?: string };

export const exitCodeFor = (checks: Check[]) => (checks.some(({ state }) => state === "fail") ? 2 : 0);
