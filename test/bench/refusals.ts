// How quickly input past each limit is refused, by a server that has the Deployment's 1 GiB and no more.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '../support/eventually.ts';
import { kyma, sampleModule } from '../support/objects.ts';
import { World } from '../support/world.ts';
import { costOf, printTable, residentOf, timed } from './measure.ts';

const LIMIT = 2 ** 30;
// In place of a cgroup, which needs root: the process is told of the limit, and prlimit makes it fail past that.
const TOLD = { NODE_OPTIONS: `--import=data:text/javascript,process.constrainedMemory=()=>${LIMIT}` };

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const tiny = (at) => `{apiVersion: v1, kind: ConfigMap, metadata: {name: c${at}}}`;
const kinds = times(1001, (at) => ({ group: 'example.com', version: 'v1', kind: `Kind${at}` }));
const aliases = times(12, (at) => `a${at + 1}: &a${at + 1} [${`*a${at},`.repeat(9)}*a${at}]`).join('\n');

const MANIFESTS = {
  '5,001 objects': [() => times(5001, tiny).join('\n---\n'), /5000 objects/],
  '480,000 objects in 30 MiB': [() => times(480_000, tiny).join('\n---\n'), /5000 objects/],
  'The same in one List': [
    () => `{apiVersion: v1, kind: List, items: [${times(480_000, tiny).join(',\n')}]}`,
    /5000 objects|MiB of memory/,
  ],
  '33 MiB': [() => `#${'x'.repeat(33 * 2 ** 20)}`, /32 MiB/],
  'Aliases that expand to 10^12 values': [() => `a0: &a0 x\n${aliases}`, /aliases/],
};

function inStatus(world, why) {
  return eventually(
    async () => assert.match(JSON.stringify((await world.get(kyma([]))).status), why),
    120_000,
  );
}

async function measure(world, input, where, refuse, ...flags) {
  await world.reset();
  await world.serve(...flags);
  execFileSync('prlimit', [`--pid=${world.server.child.pid}`, `--data=${LIMIT}`]);
  const seconds = await timed(refuse);
  assert.equal(await world.readiness(), 'ok\n');
  return {
    Input: input,
    Refused: where,
    Seconds: seconds,
    'Peak, MB': Math.round(residentOf(world.server, 'VmHWM')),
  };
}

async function ofManifests(world) {
  const rows = [];
  for (const [at, [input, [make, why]]] of Object.entries(MANIFESTS).entries()) {
    const [name, text, file] = [`refused${at}`, make(), join(world.plane.directory, 'manifest.yaml')];
    await world.publish(name, '1.0.0', text);
    rows.push(
      await measure(world, input, 'In status', () => world.list(name).then(() => inStatus(world, why))),
    );
    writeFileSync(file, text);
    const running = world.run(['publish', `--name=${name}`, '--version=2.0.0', `--manifest=${file}`]);
    const { seconds, peak } = await costOf(running);
    assert.match(running.stderr, why);
    rows.push({ Input: input, Refused: 'By `publish`', Seconds: seconds, 'Peak, MB': Math.round(peak) });
  }
  return rows;
}

export default async function refusals() {
  const world = new World();
  world.env = TOLD;
  try {
    await world.start();
    await world.serve();
    const [module, names] = [sampleModule(), times(10_000, (at) => `m${at}`)];
    const withKinds = () => world.release(module, '1.0.0', { associatedResources: kinds });
    const large = { ...module.operator('default'), spec: { text: 'x'.repeat(1_400_000) } };
    const enable = (why) => () => world.list(module.name).then(() => inStatus(world, why));
    printTable([
      ...(await ofManifests(world)),
      await measure(world, '10,000 modules', 'At admission', () =>
        assert.rejects(world.list(...names), /kyma-too-large/),
      ),
      await measure(
        world,
        '10,000 modules',
        'In status',
        () => world.list(...names).then(() => inStatus(world, /250 modules/)),
        '--contract=kyma-too-large=off',
      ),
      await measure(world, '1,001 associated kinds', 'At admission', () =>
        assert.rejects(withKinds(), /limit is 1000/),
      ),
      await measure(
        world,
        '1,001 associated kinds',
        'In status',
        () => withKinds().then(enable(/limit is 1000/)),
        '--contract=invalid-template=off',
      ),
      await measure(world, 'A default CR of 1.4 MB', 'In status', () =>
        world.release(module, '2.0.0', { data: large }).then(enable(/1280 KiB/)),
      ),
    ]);
  } finally {
    await world.stop();
  }
}
