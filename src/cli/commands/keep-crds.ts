import { Command } from 'commander';
import { DEFAULT_NAMESPACE } from '../../api/names.ts';
import { SECRETS } from '../../api/resources.ts';
import type { KubeClient } from '../../kube/client.ts';
import {
  crdsDeletedWith,
  lastRevision,
  type ReleaseName,
  withCrdsKept,
} from '../../operators/helm-release.ts';
import { InputError } from '../../problems/errors.ts';
import { HELM_POLICY } from '../../protection/retention.ts';
import { counted, firstFew } from '../../text/wording.ts';
import { withCluster } from '../connect.ts';
import { addConnectionOptions, type ClusterFlags, parseRelease } from '../options.ts';
import { print, say } from '../output.ts';

interface Flags extends Omit<ClusterFlags, 'namespace'> {
  dryRun?: boolean;
}

async function keepCrds(
  client: KubeClient,
  { namespace, name }: ReleaseName,
  { dryRun }: Flags,
): Promise<void> {
  const title = `Helm release ${namespace}/${name}`;
  const secret = await lastRevision(client, namespace, name);
  if (!secret) throw new InputError(`there is no ${title} in a Secret. See helm list --all-namespaces.`);
  if (secret.metadata.labels?.status?.startsWith('pending'))
    throw new Error(
      `the ${title} is ${secret.metadata.labels.status}, and Helm would write over the change. Try again when that has ended.`,
    );
  const crds = crdsDeletedWith(secret);
  if (crds.length === 0) return print(`uninstalling the ${title} deletes no CRD, so nothing was changed.`);
  // As Helm, whose next write must not conflict with ours.
  await client.update(SECRETS, withCrdsKept(secret), { dryRun, fieldManager: 'helm' });
  print(
    `uninstalling the ${title} ${dryRun ? 'would leave' : 'now leaves'} ${counted(crds.length, 'CRD')}: ${firstFew(crds)}.`,
  );
  return say('This holds until the next helm upgrade or rollback, which stores the manifest anew.');
}

const HELP = `
helm uninstall goes by the manifest that is stored with the release, so annotating the live CRDs does not keep them.
This adds ${HELM_POLICY}: keep to the CRDs of that stored manifest, and changes nothing else.

Example:
  modwarden keep-crds cert-manager/cert-manager`;

export function keepCrdsCommand(): Command {
  const command = new Command('keep-crds')
    .description("have helm uninstall leave a release's CRDs, and so their objects")
    .argument('<namespace/release>', 'the Helm release', parseRelease)
    .option('--dry-run', 'only say what would be kept');
  return addConnectionOptions(command)
    .addHelpText('after', HELP)
    .action((release: ReleaseName, flags: Flags) =>
      withCluster(
        { ...flags, namespace: DEFAULT_NAMESPACE },
        ({ cluster }) => keepCrds(cluster.client, release, flags),
        'optional',
      ),
    );
}
