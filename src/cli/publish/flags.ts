// The flags of `publish`.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { ANNOTATION, isFinalizerName } from '../../api/names.ts';
import type { GroupKind } from '../../api/object.ts';
import { groupBy } from '../../base/collections.ts';
import { TEMPLATE_ANNOTATIONS } from '../../catalogue/template-errors.ts';
import { InputError } from '../../problems/errors.ts';
import { didYouMean } from '../../text/nearest.ts';
import {
  addClusterOptions,
  type ClusterFlags,
  collectKinds,
  parseChannel,
  parseModuleName,
  parseNamespace,
  parseVersion,
} from '../options.ts';

export interface PublishFlags extends ClusterFlags {
  name?: string;
  version?: string;
  manifest?: string[];
  kustomize?: string;
  chart?: string;
  chartVersion?: string;
  values?: string[];
  set?: string[];
  resetValues?: boolean;
  targetNamespace?: string;
  secretRef?: string;
  defaultCr?: string;
  associated?: GroupKind[];
  managerFinalizer?: string;
  requires?: string[];
  operatorMade?: string;
  allowReplace?: boolean;
  migrateStorage?: boolean;
  annotation?: [string, string][];
  channel: string;
  enable?: boolean;
  replace?: boolean;
  output?: 'yaml';
  allowHttp?: boolean;
}

export function hasSource({
  manifest,
  kustomize,
  chart,
}: Pick<PublishFlags, 'manifest' | 'kustomize' | 'chart'>): boolean {
  return (manifest ?? kustomize ?? chart) !== undefined;
}

export function hasChartFlags({ chartVersion, values, set, resetValues }: PublishFlags): boolean {
  return (chartVersion ?? values ?? set ?? resetValues) !== undefined;
}

export function annotationsOf(flags: PublishFlags): Record<string, string> {
  const ofFlags = Object.entries({
    [ANNOTATION.targetNamespace]: flags.targetNamespace,
    [ANNOTATION.secretRef]: flags.secretRef,
    [ANNOTATION.managerFinalizer]: flags.managerFinalizer,
    [ANNOTATION.requires]: flags.requires?.join(),
    [ANNOTATION.operatorMade]: flags.operatorMade,
    [ANNOTATION.allowReplace]: flags.allowReplace && 'true',
    [ANNOTATION.migrateStorage]: flags.migrateStorage && 'true',
  }).filter((entry): entry is [string, string] => typeof entry[1] === 'string');
  const all = [...ofFlags, ...(flags.annotation ?? [])];
  const twice = [...groupBy(all, ([key]) => key)].find(([, same]) =>
    same.some(([, value]) => value !== same[0][1]),
  );
  if (twice) throw new InputError(`the annotation ${twice[0]} is given two values. Keep one.`);
  return Object.fromEntries(all);
}

/** Whether any flag says something of the template, and not only of where it goes. */
export function describesTemplate(flags: PublishFlags): boolean {
  return (
    (flags.defaultCr ?? flags.associated) !== undefined ||
    hasChartFlags(flags) ||
    Object.keys(annotationsOf(flags)).length > 0
  );
}

export function checkPublishFlags(file: string | undefined, flags: PublishFlags): void {
  const { name, version, manifest = [], values = [], defaultCr, chart } = flags;
  const complete =
    file === undefined ? name && (version ?? chart) : name === undefined && version === undefined;
  if (!complete)
    throw new InputError('give either a ModuleTemplate file, or --name, --version and --manifest.');
  if (flags.kyma !== undefined && !flags.enable)
    throw new InputError('a channel moves for every runtime. Leave out --kyma, or add --enable.');
  if ([file, ...manifest, ...values, defaultCr].filter((source) => source === '-').length > 1)
    throw new InputError('only one input can come from standard input. Put the others into files.');
}

function collectTexts(text: string, earlier: string[] = []): string[] {
  if (text === '') throw new InvalidArgumentError('It must not be empty.');
  return [...earlier, text];
}

function collectAnnotations(text: string, earlier: [string, string][] = []): [string, string][] {
  const [, key = '', value = ''] = /^([^=]*)=(.*)$/s.exec(text) ?? [];
  // An annotation's key has the same form as a finalizer's name.
  if (!isFinalizerName(key))
    throw new InvalidArgumentError('Write it as key=value, such as example.com/team=shop.');
  const known = TEMPLATE_ANNOTATIONS.filter((own) => own !== ANNOTATION.manifestDigest);
  if (key.startsWith('modwarden.dev/') && !known.includes(key))
    throw new InvalidArgumentError(`That is no setting of a template.${didYouMean(key, known)}`);
  return [...earlier, [key, value]];
}

function addSourceOptions(command: Command): Command {
  const manifest = new Option(
    '--manifest <source>',
    'its install YAML: a file, a folder, a link, or - for standard input; repeatable',
  );
  return command
    .addOption(manifest.argParser(collectTexts).conflicts(['kustomize', 'chart']))
    .addOption(
      new Option('--kustomize <folder>', 'a kustomization, rendered by your kustomize or kubectl').conflicts(
        'chart',
      ),
    )
    .option('--chart <ref>', 'a chart, rendered by your helm: a folder, an archive, repo/name or oci://…')
    .option('--chart-version <version>', "the chart's version, where it is not the module's")
    .option(
      '--values <file>',
      'values for the chart, in place of the files of the version before; repeatable',
      collectTexts,
    )
    .option('--set <key=value>', 'one more value for the chart; repeatable', collectTexts)
    .option('--reset-values', 'take no values from the version before')
    .option('--secret-ref <name>', 'a Secret in --namespace, with the credentials for the link');
}

function addTemplateOptions(command: Command): Command {
  return command
    .option(
      '--target-namespace <name>',
      "where objects go that name no namespace (default: the version before's, else kyma-system)",
      parseNamespace,
    )
    .option('--default-cr <source>', 'its default CR')
    .option(
      '--associated <Kind.group>',
      "a kind that needs it alive, besides those of the manifest's CRDs; repeatable",
      collectKinds,
    )
    .option('--manager-finalizer <name>', 'the finalizer that its manager holds on the default CR')
    .option('--requires <module[@range]>', 'a module that it needs; repeatable', collectTexts)
    .option('--operator-made <selector>', 'the labels of objects that the operator makes without an owner')
    .option('--allow-replace', 'let the upgrade to it replace what cannot be changed in place')
    .option('--migrate-storage', 'let the upgrade to it rewrite objects whose stored version it drops')
    .option(
      '--annotation <key=value>',
      'any other annotation of the template; repeatable',
      collectAnnotations,
    );
}

export function addPublishOptions(command: Command): Command {
  const output = new Option('-o, --output <format>', 'print the objects instead of applying them');
  command
    .option('--name <module>', "without a template: the module's name", parseModuleName)
    .option(
      '--version <version>',
      "without a template: its version (default with --chart: the chart's)",
      parseVersion,
    );
  addTemplateOptions(addSourceOptions(command))
    .option('--channel <name>', 'the channel to move; the others are kept', parseChannel, 'regular')
    .option('--replace', 'change a version that is already published, wherever it is installed')
    .addOption(new Option('--enable', 'also enable it, on that channel').conflicts('output'))
    .option('--kyma <name>', 'on a control plane: the runtime that --enable is for')
    .addOption(output.choices(['yaml']))
    .option('--allow-http', 'accept plain HTTP links, as serve --allow-http does');
  return addClusterOptions(command);
}
