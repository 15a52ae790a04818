import assert from 'node:assert/strict';
import { settleGenerated } from '../../../src/publish/decide/generated.ts';
import { isRecordable, predecessorOf, sourcesFor } from '../../../src/publish/decide/recipe.ts';
import { readRawManifest } from '../../../src/yaml/raw-manifest.ts';
import { useFolder } from '../../support/checking.ts';
import { configMap, object, secret, template } from '../../support/objects.ts';
import { modwarden } from '../../support/process.ts';

describe('the sources of publish', () => {
  const folder = useFolder();
  const run = (...args) => modwarden(args, { cwd: folder.path, env: { HOME: folder.path } }).ended;
  const publish = (...flags) => run('publish', '--name', 'a', '--version', '1.0.0', '-o', 'yaml', ...flags);

  it('refuses a repeated flag that takes one value, in any command', async () => {
    for (const args of [
      ['publish', '--name', 'a', '--name', 'b'],
      ['plan', 'a', '--manifest=x', '--manifest=y'],
      ['slo', 'render', 'x', '-n', 'a', '-n', 'b'],
    ]) {
      const { code, stderr } = await run(...args);
      assert.deepEqual([code, /is given twice/.test(stderr)], [2, true], stderr);
    }
  });

  it("sets the template's annotations, and refuses a flag that would have no effect", async () => {
    folder.write('a.yaml', [configMap('a')]);
    const { stdout } = await publish(
      '--manifest',
      'a.yaml',
      '--requires',
      'b@^1',
      '--requires',
      'c',
      '--migrate-storage',
      '--operator-made',
      'app=a',
    );
    const { annotations } = readRawManifest(Buffer.from(stdout))[0].metadata;
    assert.deepEqual(
      ['requires', 'migrate-storage', 'operator-made'].map((key) => annotations[`modwarden.dev/${key}`]),
      ['b@^1,c', 'true', 'app=a'],
    );
    const refused = [
      [['--set', 'a=b'], /Add --chart/],
      [['--secret-ref', 'login'], /for a link/],
      [
        ['--manifest=http://127.0.0.1:1/a', '--manifest=http://127.0.0.1:2/a', '--secret-ref=a'],
        /several hosts/,
      ],
      [['--chart', 'x'], /cannot be used with/],
      [['--annotation', 'modwarden.dev/require=a'], /Did you mean "modwarden.dev\/requires"/],
      [['--annotation', 'modwarden.dev/target-namespace=a', '--target-namespace', 'b'], /two values/],
    ];
    for (const [flags, pattern] of refused) {
      const { code, stderr } = await publish('--manifest', 'a.yaml', ...flags);
      assert.deepEqual([code, pattern.test(stderr)], [2, true], stderr);
    }
  });

  it('puts the new version where a link or a path had the old one, and nowhere else', () => {
    const manifests = ['https://example.com/v1.2.0/a-1.2.0.yaml', 'crds/11.2.0/1.2.01/1.2.0.1/1x2x0'];
    assert.deepEqual(sourcesFor({ manifests }, '1.2.0', '2.0.0').manifests, [
      'https://example.com/v2.0.0/a-2.0.0.yaml',
      manifests[1],
    ]);
  });

  it('records no source that has credentials', () => {
    const sources = [
      'git::https://a:b@example.com/r',
      'https://example.com/a?token=b',
      '-',
      'https://example.com/a?ref=v1',
      'charts/a',
    ];
    assert.deepEqual(sources.filter(isRecordable), sources.slice(3));
  });

  it('follows the newest version that is not above the new one', () => {
    const templates = ['2.0.0', '1.10.0', '1.9.0'].map((version) => template('a', version));
    const followed = ['1.10.1', '1.9.0', '3.0.0', undefined].map(
      (version) => predecessorOf(templates, version).spec.version,
    );
    assert.deepEqual(followed, ['1.10.0', '1.9.0', '2.0.0', '2.0.0']);
  });

  it('finds a made-up value of the version before by its name, and says that it keeps it', () => {
    const pod = (env) => [
      object('v1', 'Pod', 'a', { env: Object.entries(env).map(([name, value]) => ({ name, value })) }),
    ];
    const { objects, frozen } = settleGenerated(
      pod({ NEW: '1', PW: 'x' }),
      pod({ NEW: '1', PW: 'y' }),
      pod({ PW: 'old', LOG: 'debug' }),
    );
    assert.deepEqual([objects, frozen], [pod({ NEW: '1', PW: 'old' }), ['env[1].value of Pod a']]);
  });

  it("gives a new webhook the CA of the version before, and refuses a chart that makes up objects' names", () => {
    const hooks = (ca, count) =>
      object('example.com/v1', 'Hooks', 'a', {
        webhooks: Array.from({ length: count }, () => ({ ca: btoa(ca) })),
      });
    const rendering = (ca, count) => [secret('tls', { ca }), secret('plain', { a: 'b' }), hooks(ca, count)];
    const { objects, secrets, others } = settleGenerated(
      rendering('x', 2),
      rendering('y', 2),
      rendering('old', 1),
    );
    assert.deepEqual(
      [objects[2], secrets.map(({ metadata }) => metadata.name), others],
      [hooks('old', 2), ['tls'], []],
    );
    assert.throws(
      () => settleGenerated([configMap('a-x')], [configMap('a-y')], []),
      /another name each time/,
    );
  });
});
