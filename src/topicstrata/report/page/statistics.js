// The arithmetic of counts: how sure a share is, and whether two shares differ.

const Z_95 = 1.96;
const FALSE_ALARMS = 0.05;

export const sum = (items, value = (item) => item) =>
  items.reduce((total, item) => total + value(item), 0);
export const largest = (items, value = (item) => item) =>
  items.reduce((most, item) => Math.max(most, value(item)), -Infinity);
export const descending = (items, value) => [...items].sort((a, b) => value(b) - value(a));

// `count` of `total` documents, with Wilson's 95% interval for their share.
export function proportion(count, total) {
  if (!total) return { count, total, share: 0, low: 0, high: 1 };
  const [share, prior] = [count / total, Z_95 ** 2 / total];
  const centre = (share + prior / 2) / (1 + prior);
  const reach = (Z_95 * Math.sqrt((share * (1 - share) + prior / 4) / total)) / (1 + prior);
  const low = count ? centre - reach : 0;
  return { count, total, share, low, high: count < total ? centre + reach : 1 };
}

// A z-test of two proportions, with Yates's correction, and Bonferroni's for `nTests` at once.
export function differ(first, second, nTests) {
  const pooled = (first.count + second.count) / (first.total + second.total);
  const spread = 1 / first.total + 1 / second.total;
  const gap = Math.abs(first.share - second.share) - spread / 2;
  const z = gap / Math.sqrt(pooled * (1 - pooled) * spread);
  // The two tails of the normal, by Sampford's bound, which is within 2% where it matters.
  const chance =
    (8 * Math.exp((-z * z) / 2)) / Math.sqrt(2 * Math.PI) / (3 * z + Math.sqrt(z * z + 8));
  return z > 0 && chance < FALSE_ALARMS / nTests;
}
