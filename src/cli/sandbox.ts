import { dirname, join } from 'node:path';
import { Command } from 'commander';
import { shellWord } from '../api/wording.ts';
import type { Binaries } from '../sandbox/binaries.ts';
import { addLifecycleOptions, type LifecycleFlags, lifecycleSettings } from './lifecycle-options.ts';
import { binarySearch, contractOption, namespaceOption } from './options.ts';
import { say } from './output.ts';
import { interruption } from './signals.ts';

interface Flags extends LifecycleFlags {
  namespace: string;
  contract?: string[];
}

function announce(binaries: Binaries, kubeconfig: string, logFile: string): void {
  const { kubectl, controllerManager } = binaries;
  say('\nThe sandbox is ready: a real etcd and kube-apiserver on loopback, with Modwarden on it.');
  say('No pods run here. Workloads are reported as ready all the same.');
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
  const [
    { pino, destination },
    { rulebook },
    { findBinaries },
    { freePorts },
    { startSandbox, waitUntil },
    { startModules },
  ] = await Promise.all([
    import('pino'),
    import('../../webhooks/rulebook.ts'),
    import('../sandbox/binaries.ts'),
    import('../sandbox/child.ts'),
    import('../sandbox/sandbox.ts'),
    import('./modules-component.ts'),
  ]);
  const { namespace, contract = [] } = flags;
  const contracts = rulebook(contract);
  const settings = await lifecycleSettings(flags);
  const binaries = await findBinaries({ ...binarySearch(), say, signal });
  say('Starting etcd and kube-apiserver.');
  const sandbox = await startSandbox({ binaries, namespace, signal });
  const { directory, kubeconfig, crashed } = sandbox.plane;
  let stopModules: (() => Promise<void>) | undefined;
  try {
    const logFile = join(directory, 'modwarden.log');
    const [port = 0] = await freePorts(1);
    const modules = await startModules({
      kubeconfigs: [kubeconfig],
      namespace,
      ...settings,
      admission: {
        contracts,
        address: { host: '127.0.0.1', port },
        url: new URL(`https://127.0.0.1:${port}`),
      },
      log: pino({ base: undefined }, destination({ dest: logFile, sync: true })),
    });
    stopModules = () => modules.stop();
    await waitUntil(modules.problem, signal);
    announce(binaries, kubeconfig, logFile);
    await Promise.race([interrupted, crashed.then((error) => Promise.reject(error))]);
  } finally {
    await stopModules?.();
    await sandbox.stop();
  }
}

export function sandboxCommand(): Command {
  const command = new Command('sandbox')
    .description('start a throwaway real API server with Modwarden on it')
    .addOption(namespaceOption())
    .addOption(contractOption());
  return addLifecycleOptions(command)
    .addHelpText(
      'after',
      `
etcd and kube-apiserver come from KUBEBUILDER_ASSETS or PATH. Otherwise they are installed once, into
~/.cache/modwarden: from conda-forge where there is micromamba, mamba or conda, else from the envtest archive.

Example:
  modwarden sandbox --contract reenable-while-deleting=warn`,
    )
    .action(async (flags: Flags) => {
      const ending = interruption();
      // Ctrl-C reaches etcd and the API server too, and whatever then fails is no failure.
      await run(flags, ending).catch((error: unknown) => {
        if (!ending.signal.aborted) throw error;
      });
    });
}
