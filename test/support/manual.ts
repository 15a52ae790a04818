// The commands that the manual shows, so that a test runs what a reader would.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './process.ts';

/** Those in the shell blocks under a heading, up to the next heading. A continued line is one command. */
export function commandsUnder(page, heading) {
  const sections = readFileSync(join(ROOT, 'docs', page), 'utf8').split(/^#{2,} /m);
  const section = sections.find((text) => text.startsWith(`${heading}\n`)) ?? '';
  const commands = [...section.matchAll(/^```sh\n([^]*?)\n```/gm)].flatMap(([, block]) =>
    block.split(/(?<!\\)\n/),
  );
  assert.notDeepEqual(commands, [], `${page} has no commands under "${heading}"`);
  return commands;
}
