const DECIMAL = 'num kMGTPE';

/** The value of a Kubernetes quantity, such as 500m or 1Gi; undefined for anything else. */
export function quantityOf(written: unknown): number | undefined {
  if (typeof written === 'number') return written;
  const [, digits, binary, decimal] =
    /^([+-]?[\d.]+(?:[eE][+-]?\d+)?)(?:([KMGTPE])i|([numkMGTPE]))?$/.exec(
      typeof written === 'string' ? written : '',
    ) ?? [];
  if (digits === undefined) return undefined;
  const factor = binary
    ? 1024 ** ('KMGTPE'.indexOf(binary) + 1)
    : 1000 ** (DECIMAL.indexOf(decimal ?? ' ') - 3);
  // Rounded, so that 100m and 0.1 are one number.
  return Number((Number(digits) * factor).toPrecision(15));
}
