// A chart with what makes charts hard: crds/, a made-up password and CA, a claim, and a look at the cluster's APIs.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { writeYaml } from '../../src/yaml/write.ts';
import { claim, configMap, deployment, edited, secret } from './objects.ts';
import { webhookConfiguration } from './webhook.ts';

export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), Array.isArray(content) ? writeYaml(content) : content);
  }
  return folder;
}

/** An operator of `plainOperator` as its makers would ship it, with no namespace but in its binding. */
export function unplaced(operator, changes = {}) {
  return operator
    .objects({ webhooks: undefined, ...changes })
    .map((one) => edited(one, { 'metadata.namespace': undefined }));
}

export function writeChart(folder, { name, crd, account, role, binding }, version) {
  const manager = edited(deployment('manager', `example.com/${name}:{{ .Chart.Version }}`), {
    'spec.template.spec.serviceAccountName': 'manager',
  });
  const settings = configMap('settings', {
    greeting: '{{ .Values.greeting }}',
    size: '{{ .Values.size }}',
    release: '{{ .Release.Name }}',
    cluster:
      '{{ .Capabilities.KubeVersion.Minor }} {{ .Capabilities.APIVersions.Has "operator.kyma-project.io/v1beta2/Kyma" }}',
  });
  const objects = [
    edited(account, { 'metadata.namespace': undefined }),
    role,
    edited(binding, { 'subjects.0.namespace': '{{ .Release.Namespace }}' }),
    manager,
    settings,
    claim('data'),
    edited(secret('login'), { data: { password: '{{ randAlphaNum 16 | b64enc }}', ca: '{{ $ca }}' } }),
    webhookConfiguration(name, ['CREATE'], {
      clientConfig: {
        caBundle: '{{ $ca }}',
        service: { namespace: '{{ .Release.Namespace }}', name: 'hook' },
      },
    }),
  ];
  return writeFiles(folder, {
    'Chart.yaml': `apiVersion: v2\nname: ${name}\nversion: ${version}\n`,
    'values.yaml': 'greeting: default\nsize: small\n',
    'crds/ledger.yaml': [crd],
    // JSON would escape the quotes of an action.
    'templates/all.yaml': `{{- $ca := (genCA "test" 1).Cert | b64enc }}\n${objects.map((one) => JSON.stringify(one).replaceAll('\\"', '"')).join('\n---\n')}\n`,
  });
}
