import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { check } from '../../src/check/check.ts';
import { readContents } from '../../src/check/documents.ts';
import { operatorInspector } from '../../src/check/operators/judge.ts';
import { writeYaml } from '../../src/yaml/write.ts';
import { contractsFor } from '../../webhooks/contracts/modes.ts';
import { rulebook } from '../../webhooks/contracts/rulebook.ts';
import { HOME } from './objects.ts';

function bytesOf(content) {
  return Buffer.from(Array.isArray(content) ? writeYaml(content) : content);
}

/** Runs `check` in this process, on one file of text, bytes or objects. */
export function checkText(head, base, overrides = [], mode = 'single-cluster') {
  const contents = (content) => readContents([{ name: 'a.yaml', bytes: bytesOf(content) }], HOME);
  const options = {
    contracts: contractsFor(mode, rulebook(overrides)),
    settings: { mode, namespace: HOME, allowHttp: false },
    head: contents(head),
    base: base && contents(base),
  };
  return check({ ...options, operators: base && operatorInspector(options) });
}

/** A temporary folder for each test, or one for the whole suite. */
export function useFolder(scope = 'test') {
  const [setUp, tearDown] = scope === 'suite' ? [before, after] : [beforeEach, afterEach];
  const folder = {
    path: '',
    write(name, content) {
      mkdirSync(dirname(join(folder.path, name)), { recursive: true });
      writeFileSync(join(folder.path, name), bytesOf(content));
    },
  };
  setUp(() => (folder.path = mkdtempSync(join(tmpdir(), 'modwarden-test-'))));
  tearDown(() => folder.path && rmSync(folder.path, { recursive: true, maxRetries: 3 }));
  return folder;
}
