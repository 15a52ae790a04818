// The commands that we print. Each gets the flags that chose the cluster here, or it would act on another.
import { shellWord } from '../text/wording.ts';

/** The program and its arguments, without the flags that choose a cluster. */
export type Command = readonly ['kubectl' | 'modwarden', ...string[]];

/** The flags that the user gave. `kyma` and `namespace` mean nothing to kubectl, which does not get them. */
export interface ClusterChoice {
  kubeconfig?: string;
  context?: string;
  kyma?: string;
  namespace?: string;
}

export function commandText(command: Command, cluster: ClusterChoice = {}): string {
  const { kubeconfig, context, kyma, namespace } = cluster;
  const given = command[0] === 'kubectl' ? { context, kubeconfig } : { kyma, context, kubeconfig, namespace };
  const flags = Object.entries(given).flatMap(([flag, value]) =>
    value === undefined ? [] : [`--${flag}`, value],
  );
  // Whatever follows `--` is no flag.
  const end = command.includes('--') ? command.indexOf('--') : command.length;
  return command
    .toSpliced(end, 0, ...flags)
    .map(shellWord)
    .join(' ');
}
