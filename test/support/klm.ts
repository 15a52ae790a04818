// Stands in for Lifecycle Manager, which cannot run here: it leaves a module as that would, by its documented formats.
import { objectKey, refOf, splitApiVersion } from '../../src/api/object.ts';
import { MANIFESTS } from '../../src/api/resources.ts';
import { manifestName } from '../../src/modules/kyma/decide/desired.ts';
import { API, HOME, namespace, object, ownedBy } from './objects.ts';

const OP = 'operator.kyma-project.io';
const APPLIER = { fieldManager: 'declarative.kyma-project.io/applier' };

export async function installAsKlm(
  world,
  kyma,
  module,
  version,
  { add = [], channel = 'regular', labels = {} } = {},
) {
  const component = `kyma-project.io/module/${module.name}`;
  const name = manifestName(kyma.metadata.name, module.name, component);
  const objects = [...new Map([...module.objects(version), ...add].map((o) => [objectKey(o), o])).values()];
  await world.apply(namespace('kyma-system'));
  for (const shipped of objects) {
    const metadata = {
      ...shipped.metadata,
      labels: {
        [`${OP}/managed-by`]: 'kyma',
        'app.kubernetes.io/component': name,
        'app.kubernetes.io/part-of': 'Kyma',
      },
      annotations: { [`deprecated-${OP}/owned-by`]: `${HOME}/${name}` },
    };
    await world.client.apply(await world.resourceOf(shipped), { ...shipped, metadata }, APPLIER);
  }
  await world.apply(module.defaultCr);

  const manifest = await world.client.create(
    MANIFESTS,
    object(API, 'Manifest', `${HOME}/${name}`, {
      metadata: {
        ...ownedBy(kyma),
        labels: {
          [`${OP}/kyma-name`]: kyma.metadata.name,
          [`${OP}/module-name`]: module.name,
          [`${OP}/channel`]: channel,
          ...labels,
        },
        finalizers: [
          'declarative.kyma-project.io/finalizer',
          'label-removal-finalizer',
          'resource.kyma-project.io/finalizer',
        ],
      },
      spec: {
        remote: true,
        version,
        resource: module.defaultCr,
        install: {
          name: 'raw-manifest',
          source: {
            repo: 'registry.example.com',
            name: component,
            ref: `sha256:${'0'.repeat(64)}`,
            type: 'oci-dir',
          },
        },
      },
    }),
  );
  const made = {
    type: 'ModuleCR',
    status: 'True',
    reason: 'ModuleCRCreated',
    message: '',
    lastTransitionTime: '2026-01-01T00:00:00Z',
  };
  const synced = objects.map((o) => ({ ...refOf(o), ...splitApiVersion(o.apiVersion) }));
  return world.client.update(
    MANIFESTS,
    { ...manifest, status: { state: 'Ready', synced, conditions: [made] } },
    { subresource: 'status' },
  );
}

/** Its own pod sets no seccomp profile and drops no capability, so the `restricted` level forbids it. */
export function klmPod() {
  const manager = {
    name: 'manager',
    image: 'example.com/klm:1',
    securityContext: { allowPrivilegeEscalation: false },
  };
  return object('v1', 'Pod', `${HOME}/klm`, {
    spec: { serviceAccountName: 'klm', securityContext: { runAsNonRoot: true }, containers: [manager] },
  });
}
