import { importBuilt } from "@/cli/built";

export async function demo(): Promise<number> {
  // It starts as it is imported, and from then on keeps the process alive.
  await importBuilt("demo");
  return 0;
}
