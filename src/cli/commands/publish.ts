import { Command } from 'commander';
import { NAMESPACES } from '../../api/resources.ts';
import { withChannel } from '../../catalogue/draft.ts';
import { isRuntime, withKyma } from '../../fleet/kyma-target.ts';
import { unless } from '../../kube/api-error.ts';
import type { CommandSession } from '../../modules/reader.ts';
import { attempt, InputError } from '../../problems/errors.ts';
import { hasValues } from '../../publish/values.ts';
import { chunksOf } from '../../sources/manifest-store.ts';
import { writeYaml } from '../../yaml/write.ts';
import { addPublishOptions, checkPublishFlags, type PublishFlags } from '../publish/flags.ts';
import { prepare } from '../publish/prepare.ts';
import { withCluster } from '../connect.ts';
import { userKubeconfigs } from '../environment.ts';
import { print, say } from '../output.ts';
import { editorOf, enable } from './enable.ts';

async function printYaml(
  file: string | undefined,
  flags: PublishFlags,
  session?: CommandSession,
): Promise<void> {
  const { template, offer, toStore, values } = await prepare(file, flags, session);
  const current = await session?.lifecycle.releaseMeta(offer.module);
  const meta = { ...withChannel(undefined, offer), spec: withChannel(current, offer).spec };
  const chunks = toStore ? await chunksOf(toStore, offer.namespace, 'printed') : [];
  if (values && hasValues(values))
    say(
      'Warning: the values are not in the output, so the next version needs them again. What was rendered from them is.',
    );
  process.stdout.write(writeYaml([...(template ? [template] : []), ...chunks, meta]));
}

/** Printing needs no cluster, but one that can be reached knows the module's other channels and its version before. */
async function printOnly(file: string | undefined, flags: PublishFlags): Promise<void> {
  const reached =
    userKubeconfigs(flags) &&
    (await attempt(() => withCluster(flags, ({ lifecycle }) => lifecycle.templates())));
  if (reached?.known) return withCluster(flags, (session) => printYaml(file, flags, session));
  if (reached)
    say(
      `Warning: the module's other channels are not in the output, and nothing is taken from its version before, because ${reached.reason}`,
    );
  return printYaml(file, flags);
}

async function run(file: string | undefined, flags: PublishFlags): Promise<void> {
  checkPublishFlags(file, flags);
  if (flags.output) return printOnly(file, flags);
  return withCluster(flags, async (session) => {
    if (await isRuntime(session.cluster))
      throw new InputError(
        'this cluster is a runtime, and its catalogue is a copy. Publish to its control plane.',
      );
    const { client } = session.cluster;
    if (
      await unless(
        [403],
        client.get(NAMESPACES, { name: flags.namespace }).then((found) => !found),
      )
    )
      throw new InputError(
        `there is no namespace ${flags.namespace}. --namespace is Modwarden's own; for the operator's, use --target-namespace.`,
      );
    // Asked first, since moving the channel upgrades the whole fleet.
    if (flags.enable) await withKyma(session, async () => {});
    const { template, offer, ...toKeep } = await prepare(file, flags, session);
    const editor = editorOf(session);
    if (template) await editor.publish(template, toKeep, flags.replace ?? false);
    await editor.moveChannel(offer);
    print(`module "${offer.module}" ${offer.version} published on channel "${offer.channel}".`);
    if (flags.enable) await enable(session, { name: offer.module, channel: offer.channel });
  });
}

const HELP = `
With only --name and --version, a version that is published moves the channel, and a new one is made as the version before was.

Examples:
  modwarden publish --name cert-manager --version 1.21.1 --manifest cert-manager.yaml --enable
  modwarden publish --name strimzi --version 1.0.0 --manifest install/cluster-operator --target-namespace myproject
  modwarden publish --name keda --version 2.17.0 --chart kedacore/keda --values keda.yaml --target-namespace keda
  modwarden publish --name keda --version 2.18.0
  modwarden publish docker-registry-0.14.0.yaml --channel fast`;

export function publishCommand(): Command {
  const command = new Command('publish')
    .description(
      "put a ModuleTemplate, or an operator's install YAML or chart, into the catalogue on a channel",
    )
    .argument('[template]', 'a ModuleTemplate: a file, a link, or - for standard input');
  return addPublishOptions(command).addHelpText('after', HELP).action(run);
}
