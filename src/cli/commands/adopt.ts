import { Command, Option } from 'commander';
import { describeRef } from '../../api/describe.ts';
import { isCrd, keysOf, without } from '../../api/inventory.ts';
import { inventoryOf, isRemoving, moduleOf, shippedBy } from '../../api/manifest.ts';
import { templateName } from '../../api/names.ts';
import { refKey } from '../../api/object.ts';
import { planApply } from '../../apply/decide/plan.ts';
import { findTarget } from '../../fleet/kyma-target.ts';
import type { CommandSession } from '../../modules/reader.ts';
import { lastRevision, type ReleaseName } from '../../operators/helm-release.ts';
import { offerOfFile } from '../../plan/candidate.ts';
import { renderPlan } from '../../plan/render.ts';
import type { PlanReport } from '../../plan/report.ts';
import { manifestOf, type Setting, withSetting } from '../../plan/setting.ts';
import { planUpgrade } from '../../plan/upgrade.ts';
import { commandText } from '../../problems/command.ts';
import { InputError } from '../../problems/errors.ts';
import { withEntry } from '../../publish/entries.ts';
import {
  type Adoption,
  adoptionOf,
  checkAdoptable,
  checkBackupFile,
  disarm,
  recordAdoption,
  releaseTitle,
} from '../../publish/helm-adoption.ts';
import { viewOf } from '../../status/views.ts';
import { counted, firstFew } from '../../text/wording.ts';
import { withCluster } from '../connect.ts';
import { userKubeconfigs } from '../environment.ts';
import { commandFetcher } from '../fetch-settings.ts';
import {
  addClusterOptions,
  type ClusterFlags,
  kymaOption,
  parseDuration,
  parseModuleName,
  parseRelease,
} from '../options.ts';
import { print, say, wantsColour } from '../output.ts';
import { editKyma, editorOf } from './enable.ts';
import { waitFor } from './status.ts';

interface Flags extends ClusterFlags {
  name?: string;
  save?: string;
  dryRun?: boolean;
  timeout: number;
}

interface Request {
  session: CommandSession;
  setting: Setting;
  release: ReleaseName;
  module: string;
  flags: Flags;
}

const CHANNEL = 'regular';
const POD_TEMPLATE = /^spec\.(jobTemplate\.spec\.)?template\b/;

/** Rejects where the install would be held, or would restart a pod. */
async function rehearse(
  { session, setting, release, module }: Request,
  { content }: Adoption,
): Promise<PlanReport> {
  const offer = offerOfFile(setting, module, releaseTitle(release), content.objects, {
    targetNamespace: release.namespace,
  });
  const plan = await planUpgrade(setting, offer, content, commandFetcher(session, {}));
  if (plan.verdict !== 'go') throw new Error(`nothing was changed, because ${plan.holds.join(' ')}`);
  const restarts = plan.change.flatMap((write) =>
    (write.fields ?? [])
      .filter(({ path }) => POD_TEMPLATE.test(path))
      .map(({ path }) => `${path} of ${describeRef(write)}`),
  );
  if (restarts.length === 0) return plan;
  const mirrors = offer.release.imageMirrors ? ' The images must be those that --image-mirror gives.' : '';
  throw new Error(
    `nothing was changed, because pods would restart: ${firstFew([...new Set(restarts)])} is not as the release has it. Put that into the chart's values, and run helm upgrade first.${mirrors}`,
  );
}

/** Whether the module runs this release's objects already, as after an interrupted run. Rejects where it is another operator. */
async function isInstalled(
  { session, setting, release, module }: Request,
  { content }: Adoption,
): Promise<boolean> {
  const installed = (await session.lifecycle.manifests()).filter(
    (one) => moduleOf(one) === module && inventoryOf(one).length > 0,
  );
  if (installed.length === 0) return false;
  const manifest = manifestOf(setting, module);
  const own = keysOf(manifest && !isRemoving(manifest) ? shippedBy(manifest) : []);
  const { targets } = await planApply(
    content.objects,
    (type) => setting.cluster.discovery.served(type),
    release.namespace,
  );
  const refs = targets.map(({ ref }) => ref);
  if (!refs.some((ref) => own.has(refKey(ref)) && !isCrd(ref)) && !refs.every((ref) => own.has(refKey(ref))))
    throw new InputError(
      `module "${module}" is installed, and is not the ${releaseTitle(release)}. Choose another with --name.`,
    );
  const left = without(refs, own).map(describeRef);
  if (left.length > 0)
    say(`Warning: the module does not ship ${firstFew(left)}, which nothing will manage any more.`);
  return true;
}

async function keepInstalled(
  { session, setting, release, module }: Request,
  adoption: Adoption,
): Promise<void> {
  const { digest, version = '' } = manifestOf(setting, module)?.status?.installed ?? {};
  const template = await session.lifecycle.template(templateName(module, version));
  if (template) await recordAdoption(session.cluster.client, template, adoption);
  if (digest !== adoption.content.digest)
    say(
      `Warning: module "${module}" keeps its manifest of version ${version}, which is not the one that the ${releaseTitle(release)} has now.`,
    );
}

async function adopt(request: Request): Promise<void> {
  const { session, setting, release, module, flags } = request;
  const [{ client }, title] = [setting.cluster, releaseTitle(release)];
  const secret = await lastRevision(client, release.namespace, release.name);
  if (!secret) {
    const installed = manifestOf(setting, module)?.status?.installed;
    if (installed?.targetNamespace === release.namespace)
      return print(
        `Helm has no release ${release.namespace}/${release.name}, and module "${module}" is installed there. Nothing is left to do.`,
      );
    throw new InputError(`there is no ${title} in a Secret. See helm list --all-namespaces.`);
  }
  await checkAdoptable(setting.cluster, release, secret);
  const file = flags.save ?? `helm-release-${release.namespace}-${release.name}.yaml`;
  await checkBackupFile(file, release, secret);
  const adoption = adoptionOf(secret, release, module, session.namespace);
  const version = adoption.template.spec?.version ?? '';
  const plan = (await isInstalled(request, adoption)) ? undefined : await rehearse(request, adoption);
  if (plan && flags.kyma !== undefined && adoption.content.objects.some(({ kind }) => kind === 'Secret'))
    say("Warning: the release's Secrets go into the catalogue, from which every runtime can install them.");
  if (flags.dryRun) {
    if (plan) process.stdout.write(renderPlan({ ...plan, to: version }, wantsColour()));
    return print(
      `The ${title} would become module "${module}". Its Secrets would be saved to ${file}, and deleted.`,
    );
  }
  if (plan) {
    const editor = editorOf(session);
    // No cluster has installed this module, so replacing a template of the same version changes nothing that runs.
    await editor.publish(
      adoption.template,
      { toStore: adoption.content.toStore, values: adoption.values },
      true,
    );
    await editor.moveChannel({ module, version, channel: CHANNEL, namespace: session.namespace });
    await editKyma(session, (kyma) =>
      withEntry(kyma, { name: module, channel: CHANNEL, version: false }, session.namespace),
    );
    say(`module "${module}" ${version} is published and enabled.`);
  }
  if (!plan) await keepInstalled(request, adoption);
  const view = viewOf(session, await findTarget(session), module, userKubeconfigs(flags) ?? []);
  if (!(await waitFor(view, flags.timeout)) || !(await view.modules()).includes(module))
    throw new Error(
      `module "${module}" is not Ready, so Helm still has the release. Do not run helm uninstall. Once that is solved, run this again.`,
    );
  const saved = await disarm(client, release, secret, file);
  print(
    `The ${title} is now module "${module}". Its ${counted(saved, 'revision')} went into ${file}, which holds its values: keep that secret.`,
  );
  return print(
    `To upgrade it: ${commandText(['modwarden', 'publish', '--name', module, '--chart', 'CHART'], { ...session.choice, kyma: undefined })}`,
  );
}

async function run(release: ReleaseName, flags: Flags): Promise<void> {
  const module = flags.name ?? release.name;
  if (!/^[a-z0-9-]+$/.test(module))
    throw new InputError(`"${module}" cannot be a module's name. Choose one with --name.`);
  const done = await withCluster(flags, (session) =>
    withSetting(session, userKubeconfigs(flags) ?? [], (setting) =>
      adopt({ session, setting, release, module, flags }).then(() => true),
    ),
  );
  if (!done)
    throw new InputError(
      'the Manifests cannot be read here. For a runtime, run this on its control plane, with --kyma.',
    );
}

const HELP = `
It publishes the release's stored manifest, enables it, and waits until it is Ready. Then it saves the release's Secrets to a file
and deletes them, so that helm uninstall finds nothing. No pod restarts. It can be stopped at any point and run again.

Example:
  modwarden adopt helm cert-manager/cert-manager --dry-run`;

export function adoptCommand(): Command {
  const timeout = new Option('--timeout <duration>', 'how long to wait for the module to be Ready');
  const helm = new Command('helm')
    .description('make a module of a running Helm release')
    .argument('<namespace/release>', 'the Helm release', parseRelease)
    .option('--name <module>', "the module's name (default: the release's)", parseModuleName)
    .option('--save <file>', "where the release's Secrets go (default: helm-release-NAMESPACE-RELEASE.yaml)")
    .option('--dry-run', 'only show what it would do')
    .addOption(timeout.default(300_000, '5m').argParser(parseDuration))
    .addOption(kymaOption());
  return new Command('adopt')
    .description('take over an operator that another tool installed')
    .addCommand(addClusterOptions(helm).addHelpText('after', HELP).action(run));
}
