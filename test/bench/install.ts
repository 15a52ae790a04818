// Real operators, each into a new cluster, beside kubectl and Helm.
import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { MANIFESTS } from '../../src/api/resources.ts';
import { WatchCache } from '../../src/kube/watch-cache.ts';
import { readRawManifest } from '../../src/yaml/raw-manifest.ts';
import { namespace } from '../support/objects.ts';
import { corpusFile } from '../support/optional.ts';
import { start } from '../support/process.ts';
import { World } from '../support/world.ts';
import { inTurns, median, ratioOf } from './compare.ts';
import { printTable, timed, until } from './measure.ts';
import { installFromConda } from './peers/install.ts';

const isCrdDocument = (text) => /^kind: CustomResourceDefinition$/m.test(text);
// Each has its folder, and which of its documents are installed.
const CASES = {
  'keda-manager': ['keda-manager/1.12.1'],
  'cert-manager': ['cert-manager/1.21.1'],
  'kube-prometheus': ['kube-prometheus/0.16.0'],
  'its CRDs alone': ['kube-prometheus/0.16.0', isCrdDocument],
};
const ROUNDS = 3;
// Where Modwarden puts what names no namespace.
const SPACE = 'kyma-system';

async function ours(world, text) {
  await world.serve(`--kubeconfig=${world.plane.kubeconfig}`);
  await world.publish('operator', '1.0.0', text);
  const cache = new WatchCache(world.client, { resource: MANIFESTS });
  const stored = until(cache, () => cache.list()[0]?.status?.installed?.complete);
  return timed(() => Promise.all([world.list('operator'), stored])).finally(() => cache.stop());
}

/** Either tool may reach an object before its CRD is served. */
function untilItSucceeds(run) {
  return timed(async () => {
    for (let attempt = 1; ; attempt++) {
      const { code, stderr } = await run();
      if (code === 0) return;
      assert.ok(attempt < 10, stderr);
    }
  });
}

function kubectl(world, text) {
  return untilItSucceeds(() => world.kubectl(['apply', '--server-side', '-f', '-'], text));
}

function helm(world, text, objects) {
  const chart = join(world.plane.directory, 'chart');
  const joined = (isCrd) =>
    objects
      .filter(({ kind }) => (kind === 'CustomResourceDefinition') === isCrd)
      .map((object) => JSON.stringify(object))
      .join('\n---\n');
  const files = {
    'Chart.yaml': 'apiVersion: v2\nname: operator\nversion: 1.0.0',
    'crds/all.yaml': joined(true),
    // Dashboards and alerts hold templates of their own.
    'rest.txt': joined(false),
    'templates/all.yaml': '{{ .Files.Get "rest.txt" }}',
  };
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(chart, name)), { recursive: true });
    writeFileSync(join(chart, name), content);
  }
  const program = installFromConda('helm', 'kubernetes-helm');
  const env = { KUBECONFIG: world.plane.kubeconfig, KUBECACHEDIR: join(world.plane.directory, 'helm') };
  const args = ['install', 'operator', chart, '-n', SPACE, '--take-ownership'];
  return untilItSucceeds(() => start(program, args, { env }).ended);
}

async function inNewCluster(way, text, objects) {
  const world = new World();
  try {
    await world.start();
    await world.apply(namespace(SPACE));
    const seconds = await way(world, text, objects);
    const last = objects.findLast(({ metadata }) => metadata.namespace) ?? objects.at(-1);
    await world.exists(last);
    return seconds;
  } finally {
    await world.stop();
  }
}

export default async function install(...asked) {
  if (!process.env.MODWARDEN_CORPUS)
    return console.log('skipped: set MODWARDEN_CORPUS to a folder of real manifests');
  const rows = [];
  for (const [operator, [folder, keeps = () => true]] of Object.entries(CASES)) {
    if (asked.length > 0 && !asked.includes(operator)) continue;
    const text = corpusFile('modules', folder, 'manifest.yaml').split(/^---$/m).filter(keeps).join('---');
    const objects = readRawManifest(Buffer.from(text));
    const contenders = Object.entries({ ours, kubectl, helm }).map(([name, way]) => [
      name,
      () => inNewCluster(way, text, objects),
    ]);
    const taken = await inTurns(ROUNDS, Object.fromEntries(contenders));
    const faster = median(taken.kubectl) < median(taken.helm) ? taken.kubectl : taken.helm;
    rows.push({
      Operator: `${operator}, ${objects.length} objects, ${(text.length / 1e6).toFixed(2)} MB`,
      'Modwarden, s': median(taken.ours),
      'kubectl, s': median(taken.kubectl),
      'Helm, s': median(taken.helm),
      'Of the faster': ratioOf(taken.ours, faster),
    });
  }
  return printTable(rows);
}
