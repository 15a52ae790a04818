// One write, judged at admission and by `check`, as lists of "<id> <severity>".
import assert from 'node:assert/strict';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { kindKey, kindOf, objectKey } from '../../src/api/object.ts';
import { eventually } from './eventually.ts';

const idsIn = (text, severity) =>
  Array.from(text.matchAll(/\[([a-z-]+)\] /g), ([, id]) => `${id} ${severity}`);

async function atAdmission(world, { put, remove }, before) {
  const target = put ?? remove;
  const args = put
    ? [before ? 'replace' : 'create', '-f', '-', '-o', 'json']
    : ['delete', kindKey(kindOf(target)), target.metadata.name, '-n', target.metadata.namespace ?? 'default'];
  const { code, stdout, stderr } = await world.kubectl([...args, '--dry-run=server'], JSON.stringify(put));
  const [warnings, denial = ''] = stderr.split('denied the request');
  assert.equal(code === 0, denial === '', stderr);
  const finalizers = (object) => object.metadata.finalizers ?? [];
  const mutated = put && code === 0 && finalizers(JSON.parse(stdout)).length > finalizers(put).length;
  return [
    ...idsIn(denial, 'deny'),
    ...idsIn(warnings, 'warn'),
    ...(mutated ? ['manager-finalizer mutate'] : []),
  ].toSorted();
}

async function inCheck(world, base, head, ...flags) {
  const folder = mkdtempSync(join(world.plane.directory, 'case-'));
  const write = (name, items) => {
    writeFileSync(join(folder, name), JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
    return join(folder, name);
  };
  const args = [
    'check',
    write('head.json', head),
    '--base',
    write('base.json', base),
    '-o',
    'json',
    ...flags,
  ];
  const { code, stdout, stderr } = await world.run(args).ended;
  assert.equal(stderr, '');
  const { findings } = JSON.parse(stdout);
  assert.equal(code, Number(findings.some(({ severity }) => severity !== 'mutate')));
  return findings.map(({ id, severity }) => `${id} ${severity}`).toSorted();
}

/** The cluster as files: what `kubectl get -o json` prints of these kinds. */
export async function exported(world, kinds) {
  const { stdout, stderr } = await world.kubectl(['get', kinds.join(), '-A', '-o', 'json']);
  assert.equal(stderr, '');
  return JSON.parse(stdout).items;
}

/** Each case is a name, a write and its verdicts. `base` is the cluster as files. Gives the ids that fired. */
export async function assertVerdicts(world, base, cases, flags = []) {
  for (const [index, [name, write, expected]] of cases.entries()) {
    const key = objectKey(write.put ?? write.remove);
    const before = base.find((object) => objectKey(object) === key);
    const { uid, finalizers } = before?.metadata ?? {};
    const { resourceVersion: _stale, ...metadata } = write.put?.metadata ?? {};
    const put = write.put && { ...before, ...write.put, metadata: { uid, finalizers, ...metadata } };
    const head = [...base.filter((object) => object !== before), ...(put ? [put] : [])];

    // A rule takes the API server a moment to pick up. The checks start no Kubernetes client, bar the first.
    const [offline, live] = await Promise.all([
      inCheck(world, base, head, ...flags),
      index === 0
        ? inCheck(world, before ? [before] : [], put ? [put] : [], '--cluster', ...flags)
        : expected,
      eventually(
        async () => assert.deepEqual(await atAdmission(world, { ...write, put }, before), expected, name),
        10_000,
      ),
    ]);
    assert.deepEqual({ name, offline, live }, { name, offline: expected, live: expected });
  }
  return cases.flatMap(([, , expected]) => expected.map((verdict) => verdict.split(' ')[0]));
}
