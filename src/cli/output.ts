import { inert } from '../text/wording.ts';

export function printable(text: string): string {
  return text.split('\n').map(inert).join('\n');
}

/** For people. Standard output is kept for what programs read. */
export function say(message: string): void {
  process.stderr.write(`${printable(message)}\n`);
}

/** What a command did. */
export function print(message: string): void {
  process.stdout.write(`${inert(message)}\n`);
}

export function wantsColour(): boolean {
  return process.stdout.isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
}

const PROGRESS_MS = 1000;

/** Says how far the work is, at most once a second. */
export function progress<Args extends unknown[]>(line: (...state: Args) => string): (...state: Args) => void {
  let saidAt = Date.now();
  return (...state) => {
    if (Date.now() - saidAt < PROGRESS_MS) return;
    saidAt = Date.now();
    say(line(...state));
  };
}
