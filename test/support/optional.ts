import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Skips the running test for want of a program, unless this is CI, where nothing may be missing. */
export function skipWithout(context, what) {
  if (process.env.CI === 'true') throw new Error(`CI needs ${what}`);
  console.log(`      skipped: needs ${what}`);
  context.skip();
}

export function needsProgram(context, name) {
  if (spawnSync(name, ['--version']).error) skipWithout(context, name);
}

/** The folder of other people's manifests. They are not part of this repository, so CI too may lack them. */
export const CORPUS = process.env.MODWARDEN_CORPUS || undefined;

/** Only a corpus that is not named skips a test. One that is named must be there. */
export function corpusOrSkip(context) {
  if (CORPUS) return corpusPath();
  console.log('      skipped: set MODWARDEN_CORPUS to a folder of real manifests');
  return context.skip();
}

export function corpusPath(...parts) {
  const path = join(CORPUS, ...parts);
  if (!existsSync(path)) throw new Error(`MODWARDEN_CORPUS is ${CORPUS}, but ${path} does not exist`);
  return path;
}

export function corpusFile(...parts) {
  return readFileSync(corpusPath(...parts), 'utf8');
}

/** An empty folder fails, because a test for each of its entries would pass without running. */
export function corpusEntries(...parts) {
  const names = readdirSync(corpusPath(...parts));
  if (names.length === 0)
    throw new Error(`MODWARDEN_CORPUS is ${CORPUS}, but its ${join(...parts)} is empty`);
  return names;
}
