import { Argument, Command, InvalidArgumentError } from 'commander';
import { type ComponentName, COMPONENTS } from '../../api/names.ts';
import { installObjects } from '../../install/objects.ts';
import { InputError } from '../../problems/errors.ts';
import { writeYaml } from '../../yaml/write.ts';
import { kymaSelectorOption, namespaceOption } from '../options.ts';
import { say } from '../output.ts';
import { checkServeArguments } from './serve.ts';

interface Flags {
  namespace: string;
  image: string;
  kymaSelector?: string;
  arg?: string[];
}

function parseImage(text: string): string {
  if (/^[a-zA-Z0-9][\w.:/@-]*$/.test(text)) return text;
  throw new InvalidArgumentError('Give an image reference, such as registry.example.com/modwarden:0.1.0.');
}

function collectArguments(text: string, earlier: string[] = []): string[] {
  if (!text.startsWith('--kyma-selector')) return [...earlier, text];
  throw new InvalidArgumentError('Give --kyma-selector to this command itself, since it names the objects.');
}

function run(named: ComponentName[], { arg: args = [], ...flags }: Flags): void {
  const components: ComponentName[] = named.length > 0 ? [...new Set(named)] : ['modules'];
  if (flags.kymaSelector !== undefined && components.join() !== 'modules')
    throw new InputError('--kyma-selector shards only the modules. Print the other components apart.');
  const implied = flags.kymaSelector === undefined ? [] : ['--mode=control-plane'];
  // Kubernetes fills in $(NAME) when the pod starts.
  if (!args.some((arg) => arg.includes('$(')))
    for (const component of components) checkServeArguments(component, [...implied, ...args]);
  if (args.some((arg) => /^--(metrics-)?port(=|$)/.test(arg)))
    say(
      "Warning: the container's ports stay 9443 and 8080, and its Service and probes use those. Patch them to match.",
    );
  process.stdout.write(writeYaml(installObjects({ ...flags, components, args })));
}

const HELP = `
Examples:
  modwarden manifests --image registry.example.com/modwarden:0.1.0 | kubectl apply --server-side -f -
  modwarden manifests protect --image modwarden:dev
  modwarden manifests monitors --image modwarden:dev --arg=--allowed-hosts=ghcr.io,pkg-containers.githubusercontent.com
  modwarden manifests --image modwarden:dev --arg=--oci-registry-cred-secret=registry
  modwarden manifests --image modwarden:dev --kyma-selector region=eu --arg=--runtime-webhook-url=https://eu.example.com`;

export function manifestsCommand(): Command {
  return new Command('manifests')
    .description('print the YAML that installs Modwarden')
    .addArgument(new Argument('[component...]', 'what to install (default: modules)').choices(COMPONENTS))
    .requiredOption('--image <ref>', 'the image that you built with make image', parseImage)
    .addOption(namespaceOption())
    .addOption(kymaSelectorOption())
    .option('--arg <flag>', 'one more flag for serve; repeatable', collectArguments)
    .addHelpText('after', HELP)
    .action(run);
}
