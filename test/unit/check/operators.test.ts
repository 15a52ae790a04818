// `check` and `diff` on repositories that have no Kyma.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { checkText, useFolder } from '../../support/checking.ts';
import {
  annotated,
  claim,
  configMap,
  crd,
  deployment,
  edited,
  kyma,
  namespace,
  object,
  secret,
  specWith,
} from '../../support/objects.ts';
import { binding, clusterRole, plainOperator } from '../../support/operators.ts';
import { modwarden } from '../../support/process.ts';

const idsOf = ({ findings }) => findings.map(({ id, severity }) => `${severity} ${id}`);
const reasonsOf = ({ skipped }) => [...new Set(skipped.map(({ reason }) => reason))].join('\n');

describe('check of operators in files', () => {
  const op = plainOperator();
  const base = [op.namespace, ...op.objects(), op.ledger()];
  const withChanges = (changes) => checkText([op.namespace, ...op.objects(changes), op.ledger()], base);

  it('denies the deletion of a CRD, its workload, its Namespace or what that needs, while objects remain', async () => {
    assert.deepEqual(idsOf(await checkText([op.namespace, op.ledger()], base)), [
      'deny crd-in-use',
      'deny manager-in-use',
    ]);
    assert.deepEqual(idsOf(await checkText(base.slice(1), base)), ['deny manager-in-use']);
    for (const part of ['account', 'role', 'binding', 'tls', 'service'])
      assert.deepEqual(idsOf(await withChanges({ [part]: undefined })), ['deny needed-by-manager'], part);
  });

  it('passes renames and what is not needed', async () => {
    const renamed = {
      role: clusterRole('new', op.rules),
      binding: binding('new', 'new', op.account),
      manager: edited(op.manager, { 'metadata.name': 'new' }),
      notes: undefined,
    };
    assert.deepEqual(idsOf(await withChanges(renamed)), []);
  });

  it('finds the workload of files that name no namespace', async () => {
    const unplaced = base.slice(1).map((one) => edited(one, { 'metadata.namespace': undefined }));
    assert.deepEqual(
      idsOf(
        await checkText(
          unplaced.filter(({ kind }) => kind !== 'Deployment'),
          unplaced,
        ),
      ),
      ['deny manager-in-use'],
    );
  });

  it('takes what is marked not to be pruned as staying, be it the CRD or its object', async () => {
    const kept = (one) =>
      edited(one, { 'metadata.annotations': { 'kustomize.toolkit.fluxcd.io/prune': 'disabled' } });
    const crdStays = await checkText([op.ledger()], [kept(op.crd), op.ledger()]);
    assert.deepEqual(idsOf(crdStays), []);
    assert.match(crdStays.notes.join(), /taken to stay/);
    assert.deepEqual(idsOf(await checkText([op.notes], [op.notes, op.crd, kept(op.ledger())])), [
      'deny crd-in-use',
    ]);
  });

  it("still warns of a CRD that only Helm's annotation keeps", async () => {
    const kept = edited(op.crd, { 'metadata.annotations': { 'helm.sh/resource-policy': 'keep' } });
    assert.deepEqual(idsOf(await checkText([op.ledger()], [kept, op.ledger()])), ['warn crd-in-use']);
  });

  it('guards the binding of an operator that may do anything, and warns of other rights and of pull Secrets', async () => {
    const servedBy = edited(op.crd, {
      'metadata.annotations': { 'modwarden.dev/served-by': `Deployment/${op.name}/manager` },
    });
    const admin = {
      crd: servedBy,
      role: clusterRole(op.name, [{ apiGroups: ['*'], resources: ['*'], verbs: ['*'] }]),
    };
    const without = async (gone, all) =>
      idsOf(await checkText([...all.filter((one) => one !== gone), op.ledger()], [...all, op.ledger()]));
    assert.deepEqual(await without(op.binding, op.objects(admin)), ['deny needed-by-manager']);

    const pods = [
      clusterRole('pods', [{ apiGroups: [''], resources: ['pods'], verbs: ['list'] }]),
      binding('pods', 'pods', op.account),
    ];
    assert.deepEqual(await without(pods[1], [...op.objects(), ...pods]), ['warn needed-by-manager']);
    assert.deepEqual(await without(pods[1], [...op.objects(admin), ...pods]), []);
    const pull = secret(`${op.name}/pull`);
    const manager = edited(op.manager, { 'spec.template.spec.imagePullSecrets': [{ name: 'pull' }] });
    assert.deepEqual(await without(pull, [...op.objects({ manager }), pull]), ['warn needed-by-manager']);
  });

  it('never gives an all-clear for a deletion that it could not judge', async () => {
    const kustomization = (resources) => ({
      apiVersion: 'kustomize.config.k8s.io/v1beta1',
      kind: 'Kustomization',
      resources,
    });
    const gone = async (...objects) => reasonsOf(await checkText([op.notes], [op.notes, ...objects]));
    assert.match(await gone(op.crd), /only the cluster knows/);
    assert.match(await gone(op.manager), /whether Deployment .* is an operator/);
    assert.match(
      await gone(object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'a/b')),
      /what deleting HelmRelease a\/b uninstalls/,
    );
    assert.match(
      reasonsOf(await checkText([kustomization(['a'])], [kustomization(['a', 'crds.yaml'])])),
      /no longer lists crds.yaml/,
    );
    assert.match(
      reasonsOf(await checkText([op.manager], [op.manager, op.role, op.binding])),
      /is an operator/,
    );
    const asDefault = [
      deployment('a/web', 'example.com/web:1'),
      op.role,
      binding('a', op.name, object('v1', 'ServiceAccount', 'a/default')),
    ];
    assert.match(await gone(...asDefault), /is an operator/);
    assert.equal(await gone(configMap('a/b'), deployment('a/web', 'example.com/web:1')), '');
  });

  it('judges a changed CRD by the rules of diff, and against the objects in the files', async () => {
    const withFields = (names, more) => crd(op.group, 'Ledger', { schema: specWith(names), ...more });
    const ledger = op.ledger('shop/a', {}, { b: 'x' });
    const result = await checkText([withFields(['a']), ledger], [withFields(['a', 'b']), ledger]);
    assert.deepEqual(idsOf(result), ['warn crd-drops-fields', 'warn schema-tightened']);
    assert.match(result.findings[0].message, /Ledger shop\/a loses spec.b/);
    assert.deepEqual(idsOf(await checkText([withFields(['a'], { scope: 'Cluster' })], [withFields(['a'])])), [
      'deny crd-scope',
    ]);
  });

  it('warns of a deleted claim, and of a deleted Namespace that holds one', async () => {
    const data = [namespace('a'), claim('a/data')];
    for (const left of data) assert.deepEqual(idsOf(await checkText([left], data)), ['warn claim-deleted']);
    const kept = claim('a/data', annotated({ 'argocd.argoproj.io/sync-options': 'Prune=false' }));
    assert.deepEqual(idsOf(await checkText([data[0]], [data[0], kept])), []);
  });
});

describe("the files of a repository that are not Modwarden's", () => {
  const folder = useFolder();
  const op = plainOperator();

  async function run(...args) {
    const { code, stdout, stderr } = await modwarden([...args, '-o', 'json'], { cwd: folder.path }).ended;
    return { code, stderr, ...(stdout && JSON.parse(stdout)) };
  }

  it("check notes and passes over a chart's templates and other files, but not a broken file of ours", async () => {
    folder.write('kyma.yaml', [kyma([])]);
    folder.write('board.json', '{"title": "a", "title": "b"}');
    folder.write('chart/Chart.yaml', 'apiVersion: v2\nname: a\n');
    folder.write('chart/templates/deep/a.yaml', 'apiVersion: v1\nkind: ConfigMap\n{{- if .Values.a }}\n');
    const { code, notes } = await run('check', '.');
    assert.equal(code, 0);
    assert.match(
      notes.join('\n'),
      /1 Helm template: chart\/templates\/deep\/a.yaml.*\n.*2 files with no Kubernetes object: board.json/,
    );
    assert.equal((await run('check', 'kyma.yaml', 'board.json')).code, 2);
    folder.write('broken.yaml', 'kind: Kyma\nspec: [\n');
    assert.equal((await run('check', '.')).code, 2);
  });

  it('check sees that a kustomization.yaml with no kind has lost an entry', async () => {
    folder.write('old/kustomization.yaml', 'resources: [a.yaml, crds.yaml]');
    folder.write('new/kustomization.yaml', 'resources: [a.yaml]');
    assert.match(reasonsOf(await run('check', 'new', '--base', 'old')), /no longer lists crds.yaml/);
  });

  it("check says to substitute Flux's variables", async () => {
    folder.write('kyma.yaml', [kyma([], { channel: '${CHANNEL:=regular}' })]);
    assert.match((await run('check', '.')).stderr, /kyma.yaml:\d+:\d+: .*Substitute Flux's variables first/);
  });

  it('check --exclude leaves out the same files of a base folder and of a git ref, and notes a pattern that fits none', async () => {
    for (const side of ['old', 'new']) {
      folder.write(`${side}/ledger.yaml`, [op.ledger()]);
      folder.write(`${side}/vendor/crd.yaml`, [op.crd]);
    }
    const git = (...args) =>
      execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], {
        cwd: folder.path,
        stdio: 'pipe',
      });
    for (const args of [['init'], ['add', '.'], ['commit', '-m', 'first']]) git(...args);
    folder.write('new/vendor/broken.yaml', 'apiVersion: v1\nkind: [\n');
    for (const [base, pattern] of [
      ['old', 'new/vendor/'],
      ['HEAD', 'vendor'],
      ['old', '**/vendor/*.yaml'],
    ]) {
      const { code, notes, objects } = await run(
        'check',
        'new',
        '--base',
        base,
        '--exclude',
        pattern,
        '--exclude',
        'nothing',
      );
      assert.deepEqual([code, objects, notes], [0, 1, ['--exclude nothing fits no file.']]);
    }
    rmSync(join(folder.path, 'new/vendor'), { recursive: true });
    assert.deepEqual(idsOf(await run('check', 'new', '--base', 'HEAD')), ['deny crd-in-use']);
    assert.deepEqual(idsOf(await run('check', 'new', '--base', 'HEAD', '--contract', 'crd-in-use=warn')), [
      'warn crd-in-use',
    ]);
  });

  it('diff takes folders and --contract, and knows dropped claims, changed defaults, new rights and mistyped kinds', async () => {
    const withDefault = (value) =>
      crd(op.group, 'Ledger', {
        schema: edited(specWith(['a']), { 'properties.spec.properties.a.default': value }),
      });
    const wider = clusterRole(op.name, [
      ...op.rules,
      { apiGroups: [''], resources: ['secrets'], verbs: ['get', 'list'] },
    ]);
    folder.write('old/all.yaml', [withDefault('Retain'), claim('a/data'), op.role]);
    folder.write('new/crds/ledger.yaml', [withDefault('Delete')]);
    folder.write('new/rest.yaml', [wider, { ...op.notes, kind: 'Configmap' }]);
    folder.write('new/values.yaml', 'replicas: 1\n');
    const result = await run('diff', 'old', 'new');
    assert.deepEqual(
      result.findings.map(({ file, id }) => `${file} ${id}`),
      ['new/crds/ledger.yaml default-changed', 'old/all.yaml claim-deleted', 'new/rest.yaml unknown-kind'],
    );
    assert.match(result.notes.join('\n'), /new\/values.yaml.*\n.*gives new rights: get\/list on secrets\.$/);
    const graded = await run('diff', 'old', 'new', '--contract', 'unknown-kind=off,claim-deleted=deny');
    assert.deepEqual([graded.code, idsOf(graded)], [1, ['warn default-changed', 'deny claim-deleted']]);
    assert.match(
      (await run('diff', 'old', 'new', '--contract', 'claim-delete=off')).stderr,
      /Did you mean "claim-deleted"/,
    );
    folder.write('empty/readme.txt', '');
    assert.equal((await run('diff', 'old', 'empty')).code, 2);
  });
});
