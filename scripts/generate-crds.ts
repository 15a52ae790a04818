// Writes manifests/crds from the schemas in src/api. A test fails while the two differ.
import { mkdirSync, writeFileSync } from 'node:fs';
import { crdFolder, crdsOf } from '../src/api/crds.ts';
import { COMPONENTS } from '../src/api/names.ts';
import { writeYaml } from '../src/yaml/write.ts';

const NOTICE = '# Generated from src/api/schemas by `make crds`.\n';

for (const component of COMPONENTS.filter((name) => crdsOf(name).length > 0)) {
  const folder = new URL(`../manifests/${crdFolder(component)}/`, import.meta.url);
  const files = new Map(crdsOf(component).map((crd) => [`${crd.metadata.name}.yaml`, crd]));
  mkdirSync(folder, { recursive: true });
  for (const [name, crd] of files) writeFileSync(new URL(name, folder), NOTICE + writeYaml([crd]));
  if (component === 'modules') continue;
  // kustomize reads a file of this name, and `kubectl apply -f` passes over it.
  const base = {
    apiVersion: 'kustomize.config.k8s.io/v1beta1',
    kind: 'Kustomization',
    resources: [...files.keys()],
  };
  writeFileSync(new URL('Kustomization', folder), NOTICE + writeYaml([base]));
}
