import assert from 'node:assert/strict';
import { modwarden } from '../../support/process.ts';

const GUARD = ['guard', '--cr=A.example.com/default', '--finalizer=example.com/a', '--kubeconfig=missing'];

describe('unusable arguments', () => {
  for (const [args, says, env] of [
    [['serve', '--port=http'], /Give a port from 1 to 65535/],
    [['serve', '--webhook-url=http://127.0.0.1'], /https:\/\/ URL/],
    [['serve', '--contract=nope=off'], /no contract "nope"/],
    [['serve'], /Pass --kubeconfig, or set KUBECONFIG/],
    [['serve', '--kubeconfig=missing\u001B[2J'], /cannot read the kubeconfig missing\\u001b\[2J/],
    [['serve'], /MODWARDEN_METRICS_PORT is "0"\. Give a port/, { MODWARDEN_METRICS_PORT: '0' }],
    [['serve'], /MODWARDEN_NO_WEBHOOKS is "maybe"\. Give true or false/, { MODWARDEN_NO_WEBHOOKS: 'maybe' }],
    [['serve', '--kubeconfig=flag'], /kubeconfig flag/, { MODWARDEN_KUBECONFIG: 'variable' }],
    [[...GUARD, '--watch=queues.example.com'], /Write a kind as Kind\.group/],
    [[...GUARD, '--watch=Queue.v1.example.com'], /with no version/],
    [[...GUARD, '--watch=Queue.example.com', '--selector=a b'], /not a label selector/],
    [['serve', '--kyma-selector=a=b'], /Add --mode control-plane/],
    [['serve', '--runtime-webhook-url=https://example.com'], /Add --mode control-plane/],
    [['serve', '--mode=control-plane', '--kyma-selector=a b'], /not a label selector/],
    [['serve', '--runtime-webhook-url=https://example.com', '--no-webhooks'], /needs the webhooks/],
    [['sandbox', '--runtimes=21'], /1 to 20/],
    [['manifests', '--image=a', '--arg=--mode=controlplane'], /would not start .* Allowed choices/],
    [['manifests', '--image=a', '--arg=--contract=nope=warn'], /would not start .*nope/],
    [['manifests', '--image=a', '--arg=--alow-http'], /no flag --alow-http/],
    [
      ['manifests', '--image=a', '--arg=--runtime-webhook-url=https://example.com'],
      /Add --mode control-plane/,
    ],
    [['publish', '--name=a', '--version=1.0.0', '--kyma=eu-1'], /moves for every runtime/],
    [['frobnicate'], /unknown command/],
  ]) {
    it(`${JSON.stringify(args.slice(0, 1).concat(args.slice(1).slice(-1)))} ${Object.keys(env ?? {}).join()} exits 2 with the remedy`, async () => {
      const { code, stderr } = await modwarden(args, {
        env: { KUBERNETES_SERVICE_HOST: '', ...env },
      }).ended;
      assert.match(stderr, says);
      assert.equal(code, 2);
    });
  }
});

describe('--help', () => {
  it('shows an example for every command', async () => {
    const { stdout } = await modwarden(['--help']).ended;
    const commands = Array.from(stdout.matchAll(/^ {2}([a-z]+) \[options]/gm), ([, name]) => name);
    assert.ok(commands.includes('uninstall'));
    for (const name of commands)
      assert.match(
        (await modwarden([name, '--help']).ended).stdout,
        new RegExp(`Examples?:\n[^]*modwarden ${name}`),
      );
  });
});
