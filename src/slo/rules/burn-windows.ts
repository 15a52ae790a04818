// The multiwindow, multi-burn-rate alerts of Google's SRE workbook.
import { type Window, windowOf } from '../spec/values.ts';

const [MINUTE, HOUR, DAY] = [60, 3600, 86_400];
// For a shorter period the windows shrink in proportion, or the factors would fall below 1.
const STANDARD_PERIOD = 28 * DAY;
// A rate needs two samples, and Prometheus scrapes once a minute by default.
const SHORTEST = 2 * MINUTE;

const [M5, M30] = [windowOf(5 * MINUTE), windowOf(30 * MINUTE)];
const [H1, H2, H6, H24] = [windowOf(HOUR), windowOf(2 * HOUR), windowOf(6 * HOUR), windowOf(DAY)];
const D3 = { label: '3d', seconds: 72 * HOUR };

/** Always recorded, since osko's dashboards offer them. */
export const STANDARD_WINDOWS: readonly Window[] = [M5, M30, H1, H2, H6, H24, D3];

const ALERTS = [
  { name: 'page_critical', long: H1, short: M5, share: 0.02 },
  { name: 'page_high', long: H6, short: M30, share: 0.05 },
  { name: 'ticket_high', long: H24, short: H2, share: 0.1 },
  { name: 'ticket_medium', long: D3, short: H6, share: 0.1 },
];

export interface BurnAlert {
  name: string;
  long: Window;
  short: Window;
  /** The burn rate that both windows must exceed. */
  factor: number;
}

export function burnAlerts({ seconds: period }: Window): BurnAlert[] {
  const fitted = (window: Window, least: number): Window =>
    period >= STANDARD_PERIOD
      ? window
      : windowOf(Math.max(least, Math.round((window.seconds * period) / STANDARD_PERIOD / MINUTE) * MINUTE));
  return ALERTS.map(({ name, share, ...windows }) => {
    const [long, short] = [fitted(windows.long, 2 * SHORTEST), fitted(windows.short, SHORTEST)];
    // Under 1, it would alert on a service that meets its objective.
    return { name, long, short, factor: Math.max(1, Number(((share * period) / long.seconds).toFixed(3))) };
  });
}
