// Operators that Helm or kubectl installs, and those two tools.
import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeYaml } from '../../src/yaml/write.ts';
import { installAddOn, serveAddOn } from './add-on.ts';
import { eventually } from './eventually.ts';
import { configMap, crd, deployment, edited, namespace, object, secret } from './objects.ts';
import { start } from './process.ts';
import { webhookConfiguration } from './webhook.ts';

const RBAC = 'rbac.authorization.k8s.io';

export function clusterRole(name, rules, fields = {}) {
  return object(`${RBAC}/v1`, 'ClusterRole', name, { rules, ...fields });
}

export function binding(name, role, account) {
  return object(`${RBAC}/v1`, 'ClusterRoleBinding', name, {
    roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: role },
    subjects: [
      { kind: 'ServiceAccount', name: account.metadata.name, namespace: account.metadata.namespace },
    ],
  });
}

export function service(path, selector) {
  return object('v1', 'Service', path, { spec: { selector, ports: [{ port: 443 }] } });
}

let count = 0;

/** An operator in a namespace of its own, which serves Ledgers. Its `notes` are the one object that it can do without. */
export function plainOperator({
  name = `op${++count}`,
  version = '1',
  resources = ['ledgers', 'ledgers/status'],
} = {}) {
  const group = `${name}.example.com`;
  const account = object('v1', 'ServiceAccount', `${name}/manager`);
  const rules = [{ apiGroups: [group], resources, verbs: ['get', 'list', 'watch', 'update'] }];
  const clientConfig = { service: { namespace: name, name: 'webhook' } };
  const parts = {
    crd: crd(group, 'Ledger'),
    account,
    role: clusterRole(name, rules),
    binding: binding(name, name, account),
    settings: configMap(`${name}/settings`),
    tls: secret(`${name}/tls`),
    notes: configMap(`${name}/notes`),
    service: service(`${name}/webhook`, { app: 'manager' }),
    manager: edited(deployment(`${name}/manager`, `example.com/${name}:${version}`), {
      'spec.template.spec.serviceAccountName': 'manager',
      'spec.template.spec.volumes': [
        { name: 'settings', configMap: { name: 'settings' } },
        { name: 'tls', secret: { secretName: 'tls' } },
      ],
    }),
    webhooks: webhookConfiguration(name, ['CREATE'], { clientConfig }),
  };
  const { notes: _notes, webhooks: _webhooks, ...needed } = parts;
  return {
    ...parts,
    name,
    group,
    rules,
    namespace: namespace(name),
    ledger: (path = `shop/${name}`, metadata = {}, spec = {}) =>
      object(`${group}/v1`, 'Ledger', path, { metadata, spec }),
    needed: Object.values(needed),
    /** With some parts replaced, or left out by undefined. */
    objects: (changes = {}) => Object.values({ ...parts, ...changes }).filter(Boolean),
  };
}

export function helm(world, ...args) {
  const home = join(world.plane.directory, 'helm');
  const env = {
    KUBECONFIG: world.plane.kubeconfig,
    HELM_CACHE_HOME: home,
    HELM_CONFIG_HOME: home,
    HELM_DATA_HOME: home,
    KUBECACHEDIR: home,
  };
  return start('helm', args, { env }).ended;
}

/** Installs or upgrades a chart that renders to these objects. `crds` go into its crds/ folder. */
export function helmUpgrade(world, name, objects, { scope = name, crds = [], flags = [] } = {}) {
  const chart = mkdtempSync(join(world.plane.directory, 'chart-'));
  for (const folder of ['templates', 'crds']) mkdirSync(join(chart, folder));
  writeFileSync(join(chart, 'Chart.yaml'), `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n`);
  // Real manifests have braces of their own, in alerts and in descriptions.
  objects.forEach((one, at) =>
    writeFileSync(join(chart, 'templates', `${at}.yaml`), writeYaml([one]).replaceAll('{{', '{{ "{{" }}')),
  );
  crds.forEach((one, at) => writeFileSync(join(chart, 'crds', `${at}.yaml`), writeYaml([one])));
  return helm(world, 'upgrade', '--install', name, chart, '-n', scope, '--create-namespace', ...flags);
}

export async function releaseStatus(world, name, scope = name) {
  return JSON.parse((await helm(world, 'status', name, '-n', scope, '-o', 'json')).stdout).info.status;
}

export function succeeded({ code, stdout, stderr }) {
  assert.equal(code, 0, stdout + stderr);
  assert.doesNotMatch(stdout + stderr, /\[[a-z]+-[a-z-]+\] /);
}

export async function startProtect(world, flags = []) {
  await installAddOn(world, 'protect');
  return serveAddOn(world, 'protect', flags, { direct: true });
}

/** What the API server says to a dry run of the deletion. Empty where it passes without a word. */
export async function tryDelete(world, target) {
  const resource = await world.resourceOf(target);
  return world.client.delete(resource, target.metadata, {}, { dryRun: true }).then(
    () => '',
    ({ message }) => message,
  );
}

/** Resolves once the registration has followed the cluster, so that deleting each of these is denied. */
export async function guarded(world, ...targets) {
  for (const target of targets) {
    await eventually(
      async () =>
        assert.match(
          await tryDelete(world, target),
          /denied/,
          `${target.kind} ${target.metadata.name} is not guarded`,
        ),
      30_000,
    );
  }
}
