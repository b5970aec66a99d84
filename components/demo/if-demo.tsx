import { lazy, Suspense } from "react";
import { useIsClient } from "usehooks-ts";
import { DEMO_MARK } from "./status";

const DemoBar = lazy(async () => ({ default: (await import("./demo-bar")).DemoBar }));

function isDemo(): boolean {
  const [page] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  // Browsers leave `serverTiming` out on plain HTTP, except from this machine.
  return page?.serverTiming?.some(({ name }) => name === DEMO_MARK) ?? false;
}

/** The demo's bar. Under any other server it loads nothing and asks nothing. */
export function IfDemo() {
  return <Suspense>{useIsClient() && isDemo() && <DemoBar />}</Suspense>;
}
