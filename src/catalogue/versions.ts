/** By major, minor and patch alone, as Lifecycle Manager has it: 1.2.0 may follow 1.2.0-rc1 and the other way round. */
export function isDowngrade(from: string | undefined, to: string | undefined): boolean {
  if (from === undefined || to === undefined) return false;
  const [before = [], after = []] = [from, to].map((version) => version.split(/[.+-]/, 3).map(Number));
  const first = after.findIndex((part, index) => part !== before[index]);
  return (after[first] ?? 0) < (before[first] ?? 0);
}
