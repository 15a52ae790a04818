// The objects that install Modwarden, read from the files that kustomize and Helm use too.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { crdsOf } from '../api/crds.ts';
import { type ComponentName, installedName, MODULES_COMPONENT } from '../api/names.ts';
import { fieldAt, type KubeObject, listAt, type Unstructured, withField } from '../api/object.ts';
import { componentName } from '../controller/shard.ts';
import { readRawManifest } from '../yaml/raw-manifest.ts';

const CONTAINER = ['spec', 'template', 'spec', 'containers', 0];

function read(file: string): Unstructured[] {
  const root = dirname(createRequire(import.meta.url).resolve('modwarden/package.json'));
  return readRawManifest(readFileSync(join(root, 'manifests', file)));
}

function moved(object: Unstructured, namespace: string): Unstructured {
  if (object.kind === 'Namespace') return withField(object, ['metadata', 'name'], namespace);
  const places = [
    ['metadata', 'namespace'],
    ['subjects', 0, 'namespace'],
  ];
  return places.reduce(
    (result, path) => (fieldAt(result, path) ? withField(result, path, namespace) : result),
    object,
  );
}

/** Shards have one ServiceAccount, so that each one's webhooks know the others' writes for Modwarden's. */
export function isSharedByShards({ kind }: KubeObject): boolean {
  return kind === 'ServiceAccount' || kind === 'ClusterRoleBinding';
}

function renamed(object: Unstructured, name: string): Unstructured {
  const names = new RegExp(`("(app.kubernetes.io/)?name":)"${MODULES_COMPONENT}"`, 'g');
  return isSharedByShards(object)
    ? object
    : (JSON.parse(JSON.stringify(object).replaceAll(names, `$1"${name}"`)) as Unstructured);
}

/** What runs the server: everything but the Namespace and the CRDs, which hold data. `name` is the shard's. */
export function serverObjects(component: ComponentName, namespace: string, name: string): Unstructured[] {
  return read(`${component}/install.yaml`).map((object) => renamed(moved(object, namespace), name));
}

export interface Installation {
  components: readonly ComponentName[];
  namespace: string;
  image: string;
  kymaSelector?: string;
  /** More flags for `serve`. */
  args: readonly string[];
}

export function installObjects(installation: Installation): Unstructured[] {
  const { components, namespace, image, kymaSelector } = installation;
  const shard = kymaSelector === undefined ? [] : ['--mode=control-plane', `--kyma-selector=${kymaSelector}`];
  const configured = (object: Unstructured): Unstructured => {
    const withImage = withField(object, [...CONTAINER, 'image'], image);
    const args = [...listAt(object, [...CONTAINER, 'args']), ...shard, ...installation.args];
    return withField(withImage, [...CONTAINER, 'args'], args);
  };
  const servers = components.flatMap((component) => {
    const name = component === 'modules' ? componentName(kymaSelector) : installedName(component);
    return serverObjects(component, namespace, name);
  });
  return [
    ...read('namespace.yaml').map((object) => moved(object, namespace)),
    ...components.flatMap(crdsOf),
    ...servers.map((object) => (object.kind === 'Deployment' ? configured(object) : object)),
  ];
}
