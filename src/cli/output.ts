/** Text from a file or a cluster, with nothing left in it that a terminal would act on. */
export function printable(text: string): string {
  return text.replaceAll(
    /[^\P{Cc}\n\t]/gu,
    (control) => `\\x${control.charCodeAt(0).toString(16).padStart(2, '0')}`,
  );
}

/** For people. Standard output is kept for what programs read. */
export function say(message: string): void {
  process.stderr.write(`${printable(message)}\n`);
}

export function shellWord(text: string): string {
  return /^[\w./:=@%+-]+$/.test(text) ? text : `'${text.replaceAll("'", String.raw`'\''`)}'`;
}
