import type { Config } from "./checkout";

/** The settings that name a command to run on a file's content, as LFS and git-crypt do. */
export type Filters = Record<string, string>;

const FILTER = /^(?:filter\..+\.(?:clean|process|required)|lfs\.extension\..+\.clean)$/s;

export const filtersIn = (config: Config): Filters =>
  Object.fromEntries([...config].filter(([key]) => FILTER.test(key)));

/** Settings that put the allowed filters in place of those that are set now, which the agent may have written. */
export function onlyFilters(allowed: Filters, config: Config): Filters {
  return Object.fromEntries(Object.keys(filtersIn(config)).map((key) => [key, allowed[key] ?? ""]));
}
