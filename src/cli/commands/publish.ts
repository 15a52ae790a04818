import { Command, Option } from 'commander';
import type { ModuleReleaseMeta, ModuleTemplate } from '../../api/kinds.ts';
import type { GroupKind, KubeObject } from '../../api/object.ts';
import {
  bareTemplate,
  type ChannelVersion,
  withAdditions,
  withChannel,
  withContent,
} from '../../catalogue/draft.ts';
import { defaultCrMisfit, unshippedManager } from '../../catalogue/template-fit.ts';
import type { InputFile } from '../../check/files.ts';
import { isRuntime, withKyma } from '../../fleet/kyma-target.ts';
import { InputError, messageOf } from '../../problems/errors.ts';
import { readDefaultCr, readManifest, readTemplate, validatedTemplate } from '../../publish/inputs.ts';
import { chunksOf } from '../../sources/manifest-store.ts';
import { writeYaml } from '../../yaml/write.ts';
import { withCluster } from '../connect.ts';
import { userKubeconfigs } from '../environment.ts';
import {
  addClusterOptions,
  type ClusterFlags,
  collectKinds,
  parseChannel,
  parseModuleName,
  parseVersion,
} from '../options.ts';
import { print, say } from '../output.ts';
import { linkOf, readSource } from '../read-source.ts';
import { editorOf, enable } from './enable.ts';

interface Flags extends ClusterFlags {
  name?: string;
  version?: string;
  manifest?: string;
  defaultCr?: string;
  associated?: GroupKind[];
  managerFinalizer?: string;
  channel: string;
  enable?: boolean;
  replace?: boolean;
  output?: 'yaml';
  allowHttp?: boolean;
}

interface Publication {
  /** Missing where only the channel moves. */
  template?: ModuleTemplate;
  offer: ChannelVersion;
  toStore?: Uint8Array;
}

function checkFlags(file: string | undefined, flags: Flags): void {
  const { name, version, manifest, defaultCr } = flags;
  const describes = [defaultCr, flags.associated, flags.managerFinalizer].some((flag) => flag !== undefined);
  const complete =
    file === undefined
      ? name && version && (manifest !== undefined || !describes)
      : name === undefined && version === undefined;
  if (!complete)
    throw new InputError('give either a ModuleTemplate file, or --name, --version and --manifest.');
  if (flags.kyma !== undefined && !flags.enable)
    throw new InputError('a channel moves for every runtime. Leave out --kyma, or add --enable.');
  if ([file, manifest, defaultCr].filter((source) => source === '-').length > 1) {
    throw new InputError('only one input can come from standard input. Put the others into files.');
  }
}

function warnOfMisfits(template: ModuleTemplate, objects: readonly KubeObject[]): void {
  for (const doubt of [defaultCrMisfit(template, objects)?.message, unshippedManager(template, objects)])
    if (doubt) say(`Warning: ${doubt}`);
}

async function prepare(file: string | undefined, flags: Flags): Promise<Publication> {
  const { name = '', version = '', manifest, namespace, channel, allowHttp = false } = flags;
  if (file === undefined && manifest === undefined)
    return { offer: { module: name, version, channel, namespace } };
  const read = (source: string): Promise<InputFile> => readSource(source, allowHttp);
  const base = file === undefined ? bareTemplate(name, version) : readTemplate(await read(file), namespace);
  const content = manifest === undefined ? undefined : readManifest(await read(manifest), linkOf(manifest));
  const defaultCr = flags.defaultCr === undefined ? undefined : readDefaultCr(await read(flags.defaultCr));
  for (const warning of content?.warnings ?? []) say(`Warning: ${warning}`);

  const drafted = withAdditions(content ? withContent(base, content) : base, { ...flags, defaultCr });
  const template = validatedTemplate(drafted, namespace, allowHttp);
  if (content) warnOfMisfits(template, content.objects);
  const { spec = {} } = template;
  const offer = { module: spec.moduleName ?? '', version: spec.version ?? '', channel, namespace };
  return { template, offer, toStore: content?.toStore };
}

async function printYaml({ template, offer, toStore }: Publication, flags: Flags): Promise<void> {
  let current: ModuleReleaseMeta | undefined;
  if (userKubeconfigs(flags)) {
    try {
      current = await withCluster(flags, ({ lifecycle }) => lifecycle.releaseMeta(offer.module));
    } catch (error) {
      say(`Warning: the module's other channels are not in the output, because ${messageOf(error)}`);
    }
  }
  const meta = { ...withChannel(undefined, offer), spec: withChannel(current, offer).spec };
  const chunks = toStore ? await chunksOf(toStore, offer.namespace, 'printed') : [];
  process.stdout.write(writeYaml([...(template ? [template] : []), ...chunks, meta]));
}

async function run(file: string | undefined, flags: Flags): Promise<void> {
  checkFlags(file, flags);
  const publication = await prepare(file, flags);
  if (flags.output) return printYaml(publication, flags);
  const { template, offer, toStore } = publication;
  await withCluster(flags, async (session) => {
    if (await isRuntime(session.cluster))
      throw new InputError(
        'this cluster is a runtime, and its catalogue is a copy. Publish to its control plane.',
      );
    // Asked first, since moving the channel upgrades the whole fleet.
    if (flags.enable) await withKyma(session, async () => {});
    const editor = editorOf(session);
    if (template) await editor.publish(template, toStore, flags.replace ?? false);
    await editor.moveChannel(offer);
    print(`module "${offer.module}" ${offer.version} published on channel "${offer.channel}".`);
    if (flags.enable) await enable(session, { name: offer.module, channel: offer.channel });
  });
}

const HELP = `
Examples:
  modwarden publish --name cert-manager --version 1.21.1 --manifest cert-manager.yaml --enable
  helm template keda ./keda --include-crds | modwarden publish --name keda --version 2.17.0 --manifest -
  modwarden publish docker-registry-0.14.0.yaml --channel fast
  modwarden publish --name keda --version 2.17.0 --channel stable    # only moves the channel`;

export function publishCommand(): Command {
  const output = new Option('-o, --output <format>', 'print the objects instead of applying them');
  const command = new Command('publish')
    .description("put a ModuleTemplate, or an operator's install YAML, into the catalogue on a channel")
    .argument('[template]', 'a ModuleTemplate: a file, a link, or - for standard input')
    .option('--name <module>', "without a template: the module's name", parseModuleName)
    .option('--version <version>', 'without a template: its version', parseVersion)
    .option('--manifest <source>', 'its install YAML: a file, a link, or - for standard input')
    .option('--default-cr <source>', 'its default CR')
    .option(
      '--associated <Kind.group>',
      "a kind that needs it alive, besides those of the manifest's CRDs; repeatable",
      collectKinds,
    )
    .option('--manager-finalizer <name>', 'the finalizer that its manager holds on the default CR')
    .option('--channel <name>', 'the channel to move; the others are kept', parseChannel, 'regular')
    .option('--replace', 'change a version that is already published, wherever it is installed')
    .addOption(new Option('--enable', 'also enable it, on that channel').conflicts('output'))
    .option('--kyma <name>', 'on a control plane: the runtime that --enable is for')
    .addOption(output.choices(['yaml']))
    .option('--allow-http', 'accept plain HTTP links, as serve --allow-http does');
  return addClusterOptions(command).addHelpText('after', HELP).action(run);
}
