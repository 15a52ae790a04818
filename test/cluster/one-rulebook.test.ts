import assert from 'node:assert/strict';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { kindKey, kindOf, objectKey } from '../../src/api/object.ts';
import { contractsFor } from '../../webhooks/modes.ts';
import { CONTRACTS } from '../../webhooks/rulebook.ts';
import { eventually } from '../support/eventually.ts';
import { sampleModule } from '../support/objects.ts';
import { STATES } from '../support/rulebook-cases.ts';
import { useWorld } from '../support/world.ts';

const idsIn = (text, severity) =>
  Array.from(text.matchAll(/\[([a-z-]+)\] /g), ([, id]) => `${id} ${severity}`);

describe('one rulebook, at admission and in check', () => {
  const world = useWorld();
  const fired = new Set();

  /** The cluster as files: what `kubectl get -o json` prints of everything that matters to this module. */
  async function exported(module) {
    const own = [
      'kymas',
      'manifests',
      'moduletemplates',
      'modulereleasemetas',
      'namespaces',
      'crds',
      'deployments',
      'configmaps',
    ];
    const served = await world.get(module.crds.thing);
    const kinds = [
      ...own,
      ...(served ? Object.values(module.crds).map(({ metadata }) => metadata.name) : []),
    ];
    const { stdout, stderr } = await world.kubectl(['get', kinds.join(), '-A', '-o', 'json']);
    assert.equal(stderr, '');
    return JSON.parse(stdout).items.filter(
      (item) => !/\bmod\d+/.test(item.metadata.name) || item.metadata.name.includes(module.name),
    );
  }

  async function atAdmission({ put, remove }, before) {
    const target = put ?? remove;
    const args = put
      ? [before ? 'replace' : 'create', '-f', '-', '-o', 'json']
      : [
          'delete',
          kindKey(kindOf(target)),
          target.metadata.name,
          '-n',
          target.metadata.namespace ?? 'default',
        ];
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

  async function inCheck(base, head, ...flags) {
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

  for (const [title, state] of Object.entries(STATES)) {
    it(`agrees on ${title}`, async () => {
      const module = sampleModule({ guarded: state.guarded });
      await state.arrange(world, module);
      const base = await exported(module);
      const manifest = base.find(({ kind }) => kind === 'Manifest');

      for (const [index, [name, write, expected]] of state.cases(module, { manifest }).entries()) {
        const key = objectKey(write.put ?? write.remove);
        const before = base.find((object) => objectKey(object) === key);
        const { uid, finalizers } = before?.metadata ?? {};
        const { resourceVersion: _stale, ...metadata } = write.put?.metadata ?? {};
        const put = write.put && { ...before, ...write.put, metadata: { uid, finalizers, ...metadata } };
        const head = [...base.filter((object) => object !== before), ...(put ? [put] : [])];

        // A rule takes the API server a moment to pick up. The checks start no Kubernetes client, bar one for each state.
        const [offline, live] = await Promise.all([
          inCheck(base, head),
          index === 0 ? inCheck(before ? [before] : [], put ? [put] : [], '--cluster') : expected,
          eventually(
            async () => assert.deepEqual(await atAdmission({ ...write, put }, before), expected, name),
            10_000,
          ),
        ]);
        assert.deepEqual({ name, offline, live }, { name, offline: expected, live: expected });
        for (const verdict of expected) fired.add(verdict.split(' ')[0]);
      }
    });
  }

  it('has had every contract of a single cluster fire', () => {
    assert.deepEqual(
      [...fired].toSorted(),
      contractsFor('single-cluster', CONTRACTS)
        .map(({ id }) => id)
        .toSorted(),
    );
  });
});
