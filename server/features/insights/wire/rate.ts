const Z_95 = 1.959963984540054;

/** The Wilson score interval at 95%, which stays honest for small samples and for none or all. */
export function wilson(count: number, of: number): { rate: number; low: number; high: number } | null {
  if (of === 0) return null;
  const rate = count / of;
  const squared = Z_95 ** 2;
  const centre = (count + squared / 2) / (of + squared);
  const reach = (Z_95 * Math.sqrt(count * (1 - rate) + squared / 4)) / (of + squared);
  return { rate, low: count === 0 ? 0 : centre - reach, high: count === of ? 1 : centre + reach };
}

export function percent(share: number): string {
  // Rounding must not turn "rarely" into "never", or "nearly always" into "always".
  if (share > 0 && share < 0.001) return "<0.1%";
  if (share < 1 && share > 0.999) return ">99.9%";
  const isExtreme = share < 0.01 || share > 0.99;
  return `${Number((share * 100).toFixed(isExtreme ? 1 : 0))}%`;
}

export function intervalText({ low, high }: { low: number; high: number }): string {
  return `${percent(low).replace("%", "")}–${percent(high)}`;
}
