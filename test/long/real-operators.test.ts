// `serve protect` and `scan` on other people's operators, installed by real Helm and real kubectl.
import assert from 'node:assert/strict';
import { isDeepStrictEqual } from 'node:util';
import { objectKey } from '../../src/api/object.ts';
import { writeYaml } from '../../src/yaml/write.ts';
import { eventually } from '../support/eventually.ts';
import { edited, namespace, object } from '../support/objects.ts';
import { guarded, helm, helmUpgrade, releaseStatus, startProtect, succeeded } from '../support/operators.ts';
import { corpusEntries, corpusOrSkip, needsProgram } from '../support/optional.ts';
import { realModules } from '../support/real-modules.ts';
import { leastObject, shipped } from '../support/real-operators.ts';
import { useWorld } from '../support/world.ts';

// Each with a user's object, and the names of what it cannot run without.
const CASES = [
  {
    name: 'cert-manager',
    version: '1.21.1',
    user: object('cert-manager.io/v1', 'Issuer', 'shop/own', { spec: { selfSigned: {} } }),
    needs: {
      Deployment: ['cert-manager', 'cert-manager-webhook'],
      ServiceAccount: ['cert-manager', 'cert-manager-webhook'],
      Service: ['cert-manager-webhook'],
      ClusterRole: ['cert-manager-controller-issuers'],
      ClusterRoleBinding: ['cert-manager-controller-issuers'],
      Role: ['cert-manager:leaderelection'],
      RoleBinding: ['cert-manager:leaderelection'],
      CustomResourceDefinition: ['issuers.cert-manager.io'],
    },
  },
  {
    name: 'kube-prometheus',
    version: '0.16.0',
    user: object('monitoring.coreos.com/v1', 'Prometheus', 'shop/own', { spec: {} }),
    needs: {
      Deployment: ['prometheus-operator'],
      ServiceAccount: ['prometheus-operator'],
      ClusterRole: ['prometheus-operator'],
      ClusterRoleBinding: ['prometheus-operator'],
      CustomResourceDefinition: ['prometheuses.monitoring.coreos.com'],
    },
  },
  {
    name: 'strimzi',
    version: '1.0.0',
    user: object('kafka.strimzi.io/v1', 'KafkaNodePool', 'myproject/own', {
      spec: { replicas: 1, roles: ['broker'], storage: { type: 'ephemeral' } },
    }),
    needs: {
      Deployment: ['strimzi-cluster-operator'],
      ServiceAccount: ['strimzi-cluster-operator'],
      ConfigMap: ['strimzi-cluster-operator'],
      ClusterRole: ['strimzi-cluster-operator-watched', 'strimzi-cluster-operator-leader-election'],
      RoleBinding: ['strimzi-cluster-operator-watched', 'strimzi-cluster-operator-leader-election'],
      CustomResourceDefinition: ['kafkanodepools.kafka.strimzi.io'],
    },
  },
  {
    name: 'rook',
    version: '1.20.6',
    user: object('ceph.rook.io/v1', 'CephBlockPool', 'rook-ceph/own', { spec: { replicated: { size: 3 } } }),
    needs: {
      Deployment: ['rook-ceph-operator'],
      ServiceAccount: ['rook-ceph-system'],
      ClusterRole: ['rook-ceph-global'],
      ClusterRoleBinding: ['rook-ceph-global'],
      CustomResourceDefinition: ['cephblockpools.ceph.rook.io'],
    },
  },
];

const FLUX_ORDER = [
  /Webhook/,
  /./,
  /Deployment|StatefulSet|DaemonSet/,
  /^Service$/,
  /Secret|ConfigMap/,
  /Role/,
  /ServiceAccount/,
  /Namespace/,
  /CustomResourceDefinition/,
];
const fluxRank = ({ kind }) =>
  /Webhook/.test(kind) ? 0 : FLUX_ORDER.findLastIndex((kinds) => kinds.test(kind));

const hasOwnObjects = ({ crds, rest }) =>
  rest.some(({ kind }) => crds.some(({ spec }) => spec.names.kind === kind));

/** An object that fits the newest schema fits the earlier ones too, and can be migrated. */
function newestIfServed(crd, releases) {
  const newest = releases.at(-1).crds.find(({ metadata }) => metadata.name === crd.metadata.name);
  const { name } = newest.spec.versions.find(({ storage }) => storage);
  return crd.spec.versions.some((version) => version.name === name) ? newest : crd;
}

describe('real operators', () => {
  const world = useWorld({
    fresh: true,
    serve: false,
    when: (context) => (corpusOrSkip(context), needsProgram(context, 'helm')),
  });
  const send = (objects, ...args) => world.kubectl([...args, '-f', '-'], writeYaml(objects));

  /** Some ship objects for the CRDs of another operator, which their instructions have people install first. */
  async function servable(release) {
    const own = new Set(release.crds.map(({ spec }) => spec.group));
    const isServed = async (one) =>
      own.has(one.apiVersion.split('/')[0]) || (await world.cluster.discovery.served(one));
    const served = await Promise.all(release.rest.map(isServed));
    return release.rest.filter((_, at) => served[at]);
  }

  async function applyCrds({ namespaces, crds }) {
    succeeded(
      await send([namespace('shop'), ...namespaces, ...crds], 'apply', '--server-side', '--force-conflicts'),
    );
    for (const { spec } of crds)
      await world.resourceOf({
        apiVersion: `${spec.group}/${spec.versions.find(({ served }) => served).name}`,
        kind: spec.names.kind,
      });
  }

  async function kubectlApply(release) {
    await applyCrds(release);
    if (release.rest.length > 0) succeeded(await send(await servable(release), 'apply', '--server-side'));
  }

  // A chart whose templates have custom resources must ship their CRDs in crds/, which Helm never upgrades.
  async function helmInstall(name, release, crdsApart = hasOwnObjects(release)) {
    await world.apply(...release.namespaces);
    if (crdsApart) await applyCrds(release);
    const templates = [...(crdsApart ? [] : release.crds), ...(await servable(release))];
    succeeded(await helmUpgrade(world, name, templates, { scope: release.scope }));
    return templates;
  }

  for (const { name, version, user, needs } of CASES) {
    function neededOf({ objects }) {
      const found = objects.filter(({ kind, metadata }) => needs[kind]?.includes(metadata.name));
      assert.equal(found.length, Object.values(needs).flat().length);
      return found;
    }

    it(`${name} survives helm uninstall while it has a user`, async () => {
      const release = shipped(name, version);
      await startProtect(world);
      const templates = await helmInstall(name, release);
      await world.apply(user);
      await guarded(world, ...neededOf(release));
      const own = hasOwnObjects(release)
        ? release.rest.filter(({ apiVersion }) => apiVersion === user.apiVersion)
        : [];
      const kept = [user, ...neededOf(release), ...own];
      const uids = await world.alive(...kept);

      const { code, stdout, stderr } = await helm(world, 'uninstall', name, '-n', release.scope);
      assert.equal(code, 1);
      assert.match(
        stdout + stderr,
        new RegExp(String.raw`\[release-in-use\].*${user.kind} \(${user.metadata.namespace}/own\)`),
      );
      assert.equal(await releaseStatus(world, name, release.scope), 'deployed');
      assert.deepEqual(await world.alive(...kept), uids);
      await eventually(async () =>
        succeeded(await helmUpgrade(world, name, templates, { scope: release.scope })),
      );
      await world.alive(...templates);
      assert.deepEqual(await world.alive(...kept), uids);

      await world.delete(user);
      succeeded(await helm(world, 'uninstall', name, '-n', release.scope));
      await world.gone(
        ...templates.filter(({ metadata }) => metadata.annotations?.['helm.sh/resource-policy'] !== 'keep'),
      );
    });

    it(`${name} survives kubectl delete -f, its Namespace's deletion, Flux's order and Argo CD's wave`, async () => {
      const release = shipped(name, version);
      const everything = [...release.namespaces, ...release.objects];
      await startProtect(world);
      const attempt = (one) =>
        world.cluster.delete(one, { unchanged: false }).then(
          () => [],
          ({ message }) => [message],
        );
      const ways = {
        kubectl: async () =>
          (await send(everything, 'delete', '--wait=false', '--ignore-not-found')).stderr
            .split('\n')
            .filter((line) => /denied/.test(line)),
        namespace: () => attempt(namespace(release.scope)),
        async flux() {
          const denials = [];
          for (const one of everything.toSorted((a, b) => fluxRank(a) - fluxRank(b)))
            denials.push(...(await attempt(one)));
          return denials;
        },
        argo: async () => (await Promise.all(everything.map(attempt))).flat(),
      };
      await kubectlApply(release);
      await world.apply(user);
      const kept = [user, namespace(release.scope), ...neededOf(release)];
      const uids = await world.alive(...kept);
      for (const [way, deleteAll] of Object.entries(ways)) {
        await eventually(() => kubectlApply(release));
        await guarded(world, ...kept.slice(1));
        assert.match((await deleteAll()).join(), /denied the request/, way);
        assert.deepEqual(await world.alive(...kept), uids, way);
      }
      await world.delete(user);
      for (const [way, deleteAll] of Object.entries(ways))
        assert.deepEqual(
          (await deleteAll()).filter((message) => /denied the request/.test(message)),
          [],
          way,
        );
      await world.gone(...neededOf(release));
    });
  }

  /** Some early releases write no status, so that only an annotation gets them guarded. */
  async function managersOf({ rest, crds }) {
    const found = (await world.json('scan')).operators.flatMap((operator) =>
      operator.crds.some(({ objects, evidence }) => objects > 0 && evidence !== 'rights')
        ? operator.workloads
        : [],
    );
    if (found.length > 0)
      return found.map((one) => object('apps/v1', one.kind, `${one.namespace}/${one.name}`));
    const manager = rest.find(
      ({ kind, metadata }) => kind === 'Deployment' && metadata.name.endsWith('operator'),
    );
    const annotations = {
      'modwarden.dev/served-by': `Deployment/${manager.metadata.namespace}/${manager.metadata.name}`,
    };
    for (const crd of crds) await world.patch(crd, { metadata: { annotations } });
    return [manager];
  }

  const pairs = [
    ...realModules(),
    ['strimzi', ['0.51.0', '1.0.0']],
    ['ingress-nginx', ['1.14.5', '1.15.1']],
  ].filter(([, versions]) => versions.length > 1);
  for (const [name, versions] of pairs) {
    /** Installs each version in turn, with a user's object of every kind that all versions have, and no pod must convert. */
    async function upgradeAll(install) {
      const releases = versions.map((version) => shipped(name, version));
      // The API server itself refuses a change of scope, so such a CRD stays as it first was.
      for (const { crds } of releases)
        for (const [at, { metadata, spec }] of crds.entries())
          crds[at] =
            releases[0].crds.find(
              (first) => first.metadata.name === metadata.name && first.spec.scope !== spec.scope,
            ) ?? crds[at];
      await startProtect(world);
      await install(releases[0], releases);
      const lasting = releases[0].crds.filter(({ metadata }) =>
        releases.every(({ crds }) =>
          crds.some(
            (crd) => crd.metadata.name === metadata.name && crd.spec.conversion?.strategy !== 'Webhook',
          ),
        ),
      );
      const made = await Promise.allSettled(
        lasting.map((crd) =>
          world.apply(leastObject(newestIfServed(crd, releases), `${releases[0].scope}/own`)),
        ),
      );
      const users = made.flatMap(({ value }) => value ?? []);
      assert.ok(users.length > 0 || lasting.length === 0, made[0]?.reason?.message);
      for (const [at, release] of releases.slice(1).entries()) {
        if (users.length > 0) await guarded(world, ...(await managersOf(releases[at])));
        for (const { metadata, spec } of releases[at].crds) {
          const next = release.crds
            .find((crd) => crd.metadata.name === metadata.name)
            ?.spec.versions.map((one) => one.name);
          if (!next || next.includes(spec.versions.find(({ storage }) => storage).name)) continue;
          const common = spec.versions.find((one) => next.includes(one.name));
          if (common)
            await world.shell(`modwarden migrate --crd ${metadata.name} --to ${common.name} --accept-loss`);
        }
        // No installer can change a selector. The denial's remedy is the way to make such a workload again.
        for (const old of releases[at].rest.filter(({ apiVersion }) => apiVersion === 'apps/v1')) {
          const next = release.rest.find((one) => objectKey(one) === objectKey(old));
          if (next && !isDeepStrictEqual(old.spec.selector, next.spec.selector))
            await world.deleteAnyway(old);
        }
        await install(release, releases);
      }
      assert.deepEqual(
        await world.alive(...users),
        users.map(({ metadata }) => metadata.uid),
      );
    }

    const allowed = ({ code, stdout, stderr }) => {
      assert.equal(code, 0, stdout + stderr);
      assert.doesNotMatch(stdout + stderr, /-in-use\]|needed-by-manager/);
    };

    it(`${name} upgrades through ${versions.join(', ')} by helm upgrade`, () =>
      upgradeAll(async (release, all) => {
        await world.apply(...release.namespaces);
        const crdsApart = all.some(hasOwnObjects);
        if (crdsApart) allowed(await send(release.crds, 'apply', '--server-side', '--force-conflicts'));
        const templates = [...(crdsApart ? [] : release.crds), ...(await servable(release))];
        allowed(
          await helmUpgrade(world, name, templates, { scope: 'default', flags: ['--force-conflicts'] }),
        );
      }));

    it(`${name} upgrades through ${versions.join(', ')} by kubectl apply --prune`, () =>
      upgradeAll(async (release) => {
        allowed(
          await send([...release.namespaces, ...release.crds], 'apply', '--server-side', '--force-conflicts'),
        );
        const rest = (await servable(release)).map((one) => edited(one, { 'metadata.labels.suite': name }));
        const kinds = [
          'apps/v1/Deployment',
          'apps/v1/StatefulSet',
          ...['Service', 'ServiceAccount', 'Secret', 'ConfigMap'].map((kind) => `core/v1/${kind}`),
        ];
        const rbac = ['Role', 'RoleBinding', 'ClusterRole', 'ClusterRoleBinding'].map(
          (kind) => `rbac.authorization.k8s.io/v1/${kind}`,
        );
        allowed(
          await send(
            rest,
            'apply',
            '--prune',
            '-l',
            `suite=${name}`,
            ...[...kinds, ...rbac].map((kind) => `--prune-allowlist=${kind}`),
          ),
        );
      }));
  }

  it('scan gives at least 95% of the served CRDs to their own operator, and none to another', async () => {
    const newest = (name) =>
      corpusEntries('operators', name)
        .filter((entry) => /^\d/.test(entry))
        .toSorted()
        .at(-1);
    const all = [
      ...corpusEntries('operators').map((name) => [name, newest(name)]),
      ...realModules().map(([name, versions]) => [name, versions.at(-1)]),
    ];
    const releases = all.map(([name, version]) => shipped(name, version));
    for (const release of releases) await kubectlApply(release);
    const { operators } = await world.json('scan');
    const isOf = ({ rest }, { kind, namespace: scope, name }) =>
      rest.some((one) => one.kind === kind && one.metadata.name === name && one.metadata.namespace === scope);
    const verdicts = releases.flatMap((release) =>
      release.crds.map(({ metadata: { name } }) => {
        const found = operators
          .filter(({ crds }) => crds.some((crd) => crd.name === name))
          .flatMap(({ workloads }) => workloads);
        return {
          name,
          isServed: release.rest.length > 0,
          own: found.some((one) => isOf(release, one)),
          foreign: found.filter((one) => !isOf(release, one)),
        };
      }),
    );
    assert.deepEqual(
      verdicts.filter(({ foreign }) => foreign.length > 0),
      [],
    );
    const served = verdicts.filter(({ isServed }) => isServed);
    const missed = served.filter(({ own }) => !own).map(({ name }) => name);
    console.log(
      `      ${served.length - missed.length} of ${served.length} found; missed: ${missed.join(', ') || 'none'}`,
    );
    assert.ok(missed.length <= served.length * 0.05);
  });
});
