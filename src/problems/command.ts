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

/** Those that `words` lack. */
function flagsFor(
  words: readonly string[],
  { kubeconfig, context, kyma, namespace }: ClusterChoice,
): string[] {
  const ours = {
    kyma: words[1] === 'rollout' ? undefined : kyma,
    context,
    kubeconfig,
    namespace: words.includes('-n') ? undefined : namespace,
  };
  return Object.entries(words[0] === 'kubectl' ? { context, kubeconfig } : ours).flatMap(([name, value]) =>
    value === undefined || words.includes(`--${name}`) ? [] : [`--${name}`, value],
  );
}

export function commandText(command: Command, cluster: ClusterChoice = {}): string {
  // Whatever follows `--` is no flag.
  const end = command.includes('--') ? command.indexOf('--') : command.length;
  return command
    .toSpliced(end, 0, ...flagsFor(command, cluster))
    .map(shellWord)
    .join(' ');
}

const SERVER_COMMAND =
  /\bmodwarden (?:status|adopt helm [a-z0-9-]+\/[a-z0-9.-]*[a-z0-9]|(?:enable|disable|migrate|rollout undo) [a-z0-9-]+)(?: --dry-run| (?:-n|--[a-z-]+) (?:'[^']*'|[\w.+:/@%=-]*\w))*/g;

/**
 * Adds the flags to the commands in a text from the server, such as a status or an admission warning. The server
 * cannot know how its reader reached the cluster, and Kubernetes carries only text from there. The commands are found
 * by their syntax, which is public, and not by the words around them.
 */
export function forCluster(text: string, cluster: ClusterChoice = {}): string {
  return text.replaceAll(SERVER_COMMAND, (found) => {
    // A runtime's webhook names the namespace that it has there, and --kyma is looked up in the control plane's.
    const command = cluster.kyma === undefined ? found : found.replace(/ -n kyma-system(?= |$)/, '');
    return [command, ...flagsFor(command.split(' '), cluster).map(shellWord)].join(' ');
  });
}

/** Writes a command with the flags for the cluster that it is meant for. */
export type WriteCommand = (command: Command) => string;
