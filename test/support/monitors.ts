// Monitors, and what they write to.
import assert from 'node:assert/strict';
import { readYaml } from '../../src/yaml/read.ts';
import { installAddOn, readyAs, serveAddOn } from './add-on.ts';
import { eventually } from './eventually.ts';
import { crd, object } from './objects.ts';
import { CORPUS, corpusFile } from './optional.ts';

export const monitor = (kind, path, spec) =>
  object('monitors.modwarden.dev/v1alpha1', `Monitor${kind}`, path, { spec });

export const kpack = (kind, path, spec) => object('kpack.io/v1alpha2', kind, path, { spec });

/** kpack's own CRDs where the corpus has them, and otherwise stand-ins that are as free of a schema. */
function kpackCrds() {
  return ['ClusterStore', 'ClusterStack', 'Image'].map((kind) => {
    if (CORPUS) return readYaml(corpusFile('kpack/config', `${kind.toLowerCase()}.yaml`))[0].value;
    const standIn = crd('kpack.io', kind, { scope: kind === 'Image' ? 'Namespaced' : 'Cluster' });
    standIn.spec.versions[0].name = 'v1alpha2';
    return standIn;
  });
}

export async function startMonitors(world, flags, options) {
  await world.apply(...kpackCrds());
  await installAddOn(world, 'monitors');
  return serveAddOn(world, 'monitors', flags, options);
}

let polls = 0;

/** Resolves once a poll that began after this call has ended with this reason. */
export async function pollNow(world, target, reason = 'UpToDate', pattern) {
  const value = `${++polls}`;
  await world.patch(target, { metadata: { annotations: { 'modwarden.dev/poll-now': value } } });
  await eventually(async () => assert.equal((await world.get(target)).status?.lastHandledPollNow, value));
  return readyAs(world, target, reason, pattern);
}

export function mavenMetadata(versions) {
  const listed = versions.map((version) => `<version>${version}</version>`).join('');
  return `<metadata><versioning><release>${versions.at(-1)}</release><versions>${listed}</versions></versioning></metadata>`;
}

const packet = (text) => (Buffer.byteLength(text) + 4).toString(16).padStart(4, '0') + text;

/** What a git server sends for these pairs of id and name. */
export function advertisement(refs, capabilities = 'agent=git') {
  const lines = refs.map(([id, name], index) => `${id} ${name}${index === 0 ? `\0${capabilities}` : ''}\n`);
  return Buffer.from(`${packet('# service=git-upload-pack\n')}0000${lines.map(packet).join('')}0000`);
}
