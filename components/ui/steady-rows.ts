/** A list this short is taken in at a glance, so nothing in it needs holding back. */
const SHORT_LIST = 5;

/** The rows to show, given those on screen. An arrival that would push one of them down is left out. */
export function steadyRows<Row extends { id: string }>(fetched: Row[], onScreen: ReadonlySet<string>): Row[] {
  const staying = fetched.filter(({ id }) => onScreen.has(id));
  if (staying.length <= SHORT_LIST) return fetched;
  const last = fetched.findLastIndex(({ id }) => onScreen.has(id));
  return [...staying, ...fetched.slice(last + 1)];
}
