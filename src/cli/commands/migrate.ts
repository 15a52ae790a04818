import { Command } from 'commander';
import { moduleOf } from '../../api/manifest.ts';
import { LABEL } from '../../api/names.ts';
import { type Crd, CRDS } from '../../api/resources.ts';
import { type Migration, migrationTo, storageVersionOf } from '../../apply/decide/migration.ts';
import { checkMigration, explainLosses, migrate } from '../../apply/migrate.ts';
import { findSchemaChanges } from '../../apply/schema-checks.ts';
import { mapParallel } from '../../base/map-parallel.ts';
import { KubeClient } from '../../kube/client.ts';
import { targetRelease } from '../../modules/manifest/decide/downgrade.ts';
import { findMigrations } from '../../modules/manifest/install/cluster-holds.ts';
import { manifestRequest } from '../../modules/manifest/install/downloads.ts';
import { load } from '../../modules/manifest/install/loaded.ts';
import type { CommandSession } from '../../modules/reader.ts';
import { manifestOf, type Setting, withSetting } from '../../plan/setting.ts';
import { commandText } from '../../problems/command.ts';
import { InputError, messageOf } from '../../problems/errors.ts';
import { didYouMean } from '../../text/nearest.ts';
import { counted, firstFew, sentence } from '../../text/wording.ts';
import { withCluster } from '../connect.ts';
import { userKubeconfigs } from '../environment.ts';
import { commandFetcher, type FetchFlags } from '../fetch-settings.ts';
import {
  addClusterOptions,
  addRegistryOptions,
  type ClusterFlags,
  kymaOption,
  parseModuleName,
} from '../options.ts';
import { print, progress, say } from '../output.ts';

interface Flags extends ClusterFlags, FetchFlags {
  crd?: string;
  to?: string;
  dryRun?: boolean;
  acceptLoss?: boolean;
}

/** Every CRD is checked before the first is changed. */
async function migrateAll(
  client: KubeClient,
  migrations: readonly Migration[],
  { dryRun, acceptLoss }: Flags,
): Promise<void> {
  const checked = [];
  for (const migration of migrations) {
    const onProgress = progress(
      (done: number) => `${migration.live.metadata.name}: checked ${counted(done, 'object')}`,
    );
    checked.push({ migration, ...(await checkMigration(client, migration, { onProgress })) });
  }
  const losses = checked
    .filter((found) => found.losses.count > 0)
    .map((found) => explainLosses(found.migration, found.losses));
  if (losses.length > 0 && !acceptLoss)
    throw new Error(
      `nothing was changed, because ${losses.join('; ')}. Take those fields out of the objects, or pass --accept-loss to lose them for good.`,
    );
  for (const loss of losses) say(`Warning: ${loss}. Those fields ${dryRun ? 'would be' : 'are'} lost.`);

  // Most CRDs have no objects, and only wait for the API server.
  await mapParallel(checked, async ({ migration, objects }) => {
    const { live, to } = migration;
    const [name, stored] = [live.metadata.name, firstFew(live.status?.storedVersions ?? [], 10)];
    if (dryRun)
      return print(
        `${name}: ${counted(objects, 'object')} stored at ${stored} would be stored at ${to} only.`,
      );
    const onProgress = progress((done: number) => `${name}: ${done} of ${counted(objects, 'object')} done`);
    const rewritten = await migrate(client, migration, { acceptLoss, onProgress }).catch((error: unknown) => {
      throw new Error(
        `${sentence(messageOf(error))} Every object can still be read, and it is safe to run this again.`,
        { cause: error },
      );
    });
    return print(`${name}: stored at ${to} only; ${counted(rewritten, 'object')} rewritten.`);
  });
}

async function migrateCrd(
  { cluster: { client } }: CommandSession,
  name: string,
  flags: Flags,
): Promise<void> {
  const live = await client.get<Crd>(CRDS, { name });
  if (!live) {
    const known = (await client.list(CRDS, { metadataOnly: true })).items.map(
      ({ metadata }) => metadata.name,
    );
    throw new InputError(
      `there is no CRD ${name}.${didYouMean(name, known)} Name it as kubectl get crd does.`,
    );
  }
  const migration = migrationTo(live, flags.to);
  await migrateAll(client, [migration], flags);
  if (storageVersionOf(live) !== migration.to && !live.metadata.labels?.[LABEL.managedBy])
    say(
      `Warning: whatever installed this CRD may set its storage version back. Upgrade it to a release that stores at ${migration.to}.`,
    );
}

/** For the release that the module's Manifest asks for. */
async function migrateModule(
  session: CommandSession,
  setting: Setting,
  module: string,
  flags: Flags,
): Promise<true> {
  const { cluster, manifests } = setting;
  const manifest = manifestOf(setting, module);
  if (!manifest)
    throw new InputError(
      `module "${module}" is not enabled.${didYouMean(module, manifests.map(moduleOf))} For any CRD, use --crd.`,
    );
  const release = targetRelease(manifest);
  const { digest, images, objects } = await commandFetcher(session, flags).fetch(
    manifestRequest(release, manifest.status?.installed),
    {},
  );
  const { plan } = await load({ ...release, digest, images }, objects, cluster);
  const due = await findMigrations(await findSchemaChanges(cluster.client, plan.targets), cluster.live);
  const stuck = due.find(({ migration }) => !migration);
  if (stuck)
    throw new Error(
      `nothing was changed: the conversion webhook of ${stuck.change.crd.metadata.name} knows no version that ${release.version} has. First upgrade to a release that has both.`,
    );
  await migrateAll(
    cluster.client,
    due.flatMap(({ migration }) => migration ?? []),
    flags,
  );
  const follow = commandText(['modwarden', 'status', module, '--wait'], session.choice);
  if (due.length === 0)
    print(
      `version ${release.version} of module "${module}" drops no stored version, so there is nothing to migrate.`,
    );
  else if (!flags.dryRun)
    print(`No stored version holds version ${release.version} back any more. To follow it: ${follow}`);
  return true;
}

async function run(module: string | undefined, flags: Flags): Promise<void> {
  const { crd, to, kyma } = flags;
  if ((module === undefined) === (crd === undefined)) throw new InputError('give either a module, or --crd.');
  if (crd === undefined && to !== undefined)
    throw new InputError("--to is for --crd. A module's release says which versions stay.");
  if (crd !== undefined && kyma !== undefined)
    throw new InputError("--kyma is for a module. For a runtime's CRD, give its --context.");
  if (crd !== undefined) return withCluster(flags, (session) => migrateCrd(session, crd, flags), 'optional');
  const done = await withCluster(flags, (session) =>
    withSetting(session, userKubeconfigs(flags) ?? [], (setting) =>
      migrateModule(session, setting, module ?? '', flags),
    ),
  );
  if (!done)
    throw new InputError(
      "the module's Manifest cannot be read here. Use --crd with --to, or run this on the control plane with --kyma.",
    );
}

const HELP = `
It checks every object first, and changes nothing where one would lose a field. It can be stopped at any point and run again.

Examples:
  modwarden migrate strimzi
  modwarden migrate --crd kafkas.kafka.strimzi.io --to v1 --dry-run`;

export function migrateCommand(): Command {
  const command = new Command('migrate')
    .description("rewrite a CRD's objects at another storage version, so that the old one can be dropped")
    .argument('[module]', 'a module whose next release drops a stored version', parseModuleName)
    .option('--crd <name>', 'any CRD; Modwarden need not be installed')
    .option('--to <version>', 'with --crd: the version to store at (default: its storage version)')
    .option('--dry-run', 'only check the objects')
    .option('--accept-loss', 'go on although objects lose the fields that the version lacks')
    .addOption(kymaOption())
    .option('--allow-http', 'accept plain HTTP links, as serve --allow-http does');
  return addClusterOptions(addRegistryOptions(command)).addHelpText('after', HELP).action(run);
}
