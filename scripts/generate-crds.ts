// Writes manifests/crds from the schemas in src/api. A test fails while the two differ.
import { writeFileSync } from 'node:fs';
import { lifecycleCrds } from '../src/api/crds.ts';
import { writeYaml } from '../src/api/yaml-output.ts';

for (const crd of lifecycleCrds()) {
  const file = new URL(`../manifests/crds/${crd.metadata.name}.yaml`, import.meta.url);
  writeFileSync(file, `# Generated from src/api/schemas by \`make crds\`.\n${writeYaml([crd])}`);
}
