import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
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
export function corpusOrSkip(context) {
  if (process.env.MODWARDEN_CORPUS) return process.env.MODWARDEN_CORPUS;
  console.log('      skipped: set MODWARDEN_CORPUS to a folder of real manifests');
  return context.skip();
}

export function corpusFile(...path) {
  return readFileSync(join(process.env.MODWARDEN_CORPUS ?? '', ...path), 'utf8');
}
