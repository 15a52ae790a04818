import { dirname, join } from 'node:path';
import { Command } from 'commander';
import { destination, pino } from 'pino';
import { rulebook } from '../../../webhooks/contracts/rulebook.ts';
import { type Binaries, findBinaries } from '../../sandbox/binaries.ts';
import { freePorts } from '../../sandbox/child.ts';
import { addRuntimes } from '../../sandbox/runtimes.ts';
import { type Sandbox, startSandbox, waitUntil } from '../../sandbox/sandbox.ts';
import { startModules } from '../../server/modules.ts';
import { shellWord } from '../../text/wording.ts';
import { binarySearch } from '../environment.ts';
import { addLifecycleOptions, type LifecycleFlags, lifecycleSettings } from '../lifecycle-options.ts';
import { contractOption, namespaceOption, parseNumberUpTo } from '../options.ts';
import { say } from '../output.ts';
import { interruption } from '../signals.ts';
import type { Component, ComponentOptions } from '../../server/component.ts';
import { startProtect } from '../../server/protect.ts';

interface Flags extends LifecycleFlags {
  namespace: string;
  contract?: string[];
  runtimes?: number;
  protect?: boolean;
}

// Each takes about 400 MB.
const MAX_RUNTIMES = 20;

function announce(
  { kubectl, controllerManager }: Binaries,
  kubeconfig: string,
  logFile: string,
  runtimes: readonly string[],
): void {
  say('\nThe sandbox is ready: a real etcd and kube-apiserver on loopback, with Modwarden on it.');
  say('No pods run here. Workloads are reported as ready all the same.');
  say("kubectl's default namespace here is Modwarden's own, so add -n for any other.");
  if (runtimes.length > 0) {
    say(
      `It is a control plane. Each runtime is an API server too, with a Kyma and a context of its name: ${runtimes.join(', ')}.`,
    );
  }
  if (!controllerManager) {
    say(
      'There is no kube-controller-manager, so no garbage is collected and no Namespace finishes terminating.',
    );
  }
  say(`Modwarden logs to ${logFile}. Ctrl-C ends it and deletes everything.\nIn another terminal:\n`);
  const exports = [`export KUBECONFIG=${shellWord(kubeconfig)}`];
  if (kubectl && !binarySearch().path.includes(dirname(kubectl))) {
    exports.push(`export PATH=${shellWord(dirname(kubectl))}:"$PATH"`);
  }
  process.stdout.write(`${exports.join('\n')}\n`);
}

async function run(flags: Flags, { signal, interrupted }: ReturnType<typeof interruption>): Promise<void> {
  const { namespace, contract = [], runtimes: count = 0 } = flags;
  const contracts = rulebook(contract);
  const settings = await lifecycleSettings(flags);
  const binaries = await findBinaries({ ...binarySearch(), say, signal });
  say('Starting etcd and kube-apiserver.');
  const sandbox = await startSandbox({ binaries, namespace, signal });
  const runtimes = new Map<string, Sandbox>();
  const components: Component[] = [];
  try {
    // One at a time, since each takes the ports that it finds free.
    while (runtimes.size < count) {
      const name = `runtime-${runtimes.size + 1}`;
      say(`Starting ${name}.`);
      runtimes.set(name, await startSandbox({ binaries, namespace, signal, bare: true }));
    }
    const logFile = join(sandbox.plane.directory, 'modwarden.log');
    const log = pino({ base: undefined }, destination({ dest: logFile, sync: true }));
    const launch = async (
      start: (options: ComponentOptions, url: URL) => Promise<Component>,
    ): Promise<void> => {
      const [port = 0] = await freePorts(1);
      const url = new URL(`https://127.0.0.1:${port}`);
      const admission = { contracts, address: { host: '127.0.0.1', port }, url };
      const component = await start(
        { kubeconfigs: [sandbox.plane.kubeconfig], namespace, admission, log },
        url,
      );
      components.push(component);
      await waitUntil(component.problem, signal);
    };
    await launch((options, runtimeUrl) =>
      startModules({ ...options, ...settings, fleet: count > 0 ? { runtimeUrl } : undefined }),
    );
    if (flags.protect) await launch(startProtect);
    const kubeconfig =
      count > 0 ? await addRuntimes(sandbox, namespace, runtimes, signal) : sandbox.plane.kubeconfig;
    announce(binaries, kubeconfig, logFile, [...runtimes.keys()]);
    const crashes = [sandbox, ...runtimes.values()].map(({ plane }) => plane.crashed);
    await Promise.race([interrupted, Promise.race(crashes).then((error) => Promise.reject(error))]);
  } finally {
    await Promise.all(components.map((component) => component.stop()));
    await Promise.all([sandbox, ...runtimes.values()].map((cluster) => cluster.stop()));
  }
}

const HELP = `
etcd and kube-apiserver come from KUBEBUILDER_ASSETS or PATH. Otherwise they are installed once, into
~/.cache/modwarden: from conda-forge where there is micromamba, mamba or conda, else from the envtest archive.

Examples:
  modwarden sandbox --contract reenable-while-deleting=warn
  modwarden sandbox --runtimes 2`;

export function sandboxCommand(): Command {
  const command = new Command('sandbox')
    .description('start a throwaway real API server with Modwarden on it')
    .addOption(namespaceOption())
    .option(
      '--runtimes <count>',
      'make it a control plane, with this many more API servers as its runtimes',
      parseNumberUpTo(MAX_RUNTIMES, 'number'),
    )
    .option('--protect', 'also run serve protect, which guards the operators that Helm or kubectl installs')
    .addOption(contractOption());
  return addLifecycleOptions(command)
    .addHelpText('after', HELP)
    .action(async (flags: Flags) => {
      const ending = interruption();
      // Ctrl-C reaches etcd and the API server too, and whatever then fails is no failure.
      await run(flags, ending).catch((error: unknown) => {
        if (!ending.signal.aborted) throw error;
      });
    });
}
