// What makes a ModuleTemplate unusable. The reconciler, the contract and `publish` all ask here.
import type { ModuleTemplate } from '../api/kinds.ts';
import { MAX_ASSOCIATED_KINDS } from '../api/limits.ts';
import { ANNOTATION, isFinalizerName, isNamespaceName, isObjectName, templateName } from '../api/names.ts';
import { parseSelector } from '../api/selector.ts';
import { DIGEST } from '../base/hash.ts';
import { isRecord } from '../base/json.ts';
import { messageOf } from '../problems/errors.ts';
import { parseObjectPatterns } from '../protection/ownership.ts';
import type { Finding } from '../rules/contract.ts';
import { sourcesOf } from '../sources/kinds/all.ts';
import { sentence } from '../text/wording.ts';
import { parseRequirements } from './requirements.ts';

function parses(parse: (text: string) => unknown, text: string): boolean {
  try {
    parse(text);
    return true;
  } catch {
    return false;
  }
}

const BOOLEAN = { fits: (value: string) => value === 'true' || value === 'false', form: '"true" or "false"' };

const ANNOTATION_FORMS: Record<string, { fits: (value: string) => boolean; form: string }> = {
  [ANNOTATION.manifestDigest]: { fits: (value) => DIGEST.test(value), form: 'sha256:<64 hex digits>' },
  [ANNOTATION.managerFinalizer]: {
    fits: isFinalizerName,
    form: 'a finalizer name, such as example.com/cleanup',
  },
  [ANNOTATION.targetNamespace]: { fits: isNamespaceName, form: 'the name of a namespace' },
  [ANNOTATION.secretRef]: { fits: isObjectName, form: "the name of a Secret in Modwarden's namespace" },
  [ANNOTATION.allowReplace]: BOOLEAN,
  [ANNOTATION.migrateStorage]: BOOLEAN,
  [ANNOTATION.operatorMade]: {
    fits: (value) => parses(parseSelector, value),
    form: 'a label selector, such as app=web,!legacy',
  },
  [ANNOTATION.operatorMadeObjects]: {
    fits: (value) => parses(parseObjectPatterns, value),
    form: 'kinds with optional names, such as AppProject.argoproj.io/default,Lease.coordination.k8s.io',
  },
  [ANNOTATION.requires]: {
    fits: (value) => parses(parseRequirements, value),
    form: 'modules with optional ranges, such as cert-manager@^1.14,keda',
  },
};

export const TEMPLATE_ANNOTATIONS = Object.keys(ANNOTATION_FORMS);

function nameErrors({ metadata, spec: { moduleName, version } = {} }: ModuleTemplate): Finding[] {
  if (!moduleName || !version) {
    const message = 'it lacks spec.moduleName or spec.version, as the old form did, and is never installed.';
    return [
      { message, remedy: 'Set both, and name it <moduleName>-<version>.', path: ['spec'], severity: 'warn' },
    ];
  }
  const name = templateName(moduleName, version);
  if (metadata.name === name) return [];
  const message = `it holds ${moduleName} ${version}, and no channel would find it under its name.`;
  return [{ message, remedy: `Name it ${name}.`, path: ['metadata', 'name'] }];
}

function annotationErrors({ metadata: { annotations = {} } }: ModuleTemplate): Finding[] {
  return Object.entries(ANNOTATION_FORMS).flatMap(([key, { fits, form }]) => {
    const value = annotations[key];
    if (value === undefined || fits(value)) return [];
    const path = ['metadata', 'annotations', key];
    return [{ message: `${key} is ${JSON.stringify(value)}.`, remedy: `Write it as ${form}.`, path }];
  });
}

// A template with no such link may be a sound one of Lifecycle Manager's, so only a link that is there is judged.
function linkErrors({ metadata, spec }: ModuleTemplate, allowHttp: boolean): Finding[] {
  const index = spec?.resources?.findIndex(({ name }) => name === 'rawManifest') ?? -1;
  const release = {
    link: spec?.resources?.[index]?.link,
    pin: metadata.annotations?.[ANNOTATION.manifestDigest],
  };
  const finding = { remedy: 'Correct the rawManifest link.', path: ['spec', 'resources', index, 'link'] };
  try {
    for (const source of sourcesOf(release)) source.validate(release, allowHttp);
    return [];
  } catch (error) {
    return [{ ...finding, message: sentence(messageOf(error)) }];
  }
}

function defaultCrErrors({ spec }: ModuleTemplate): Finding[] {
  const data: unknown = spec?.data;
  if (!isRecord(data)) return [];
  const { name, namespace } = isRecord(data.metadata) ? data.metadata : ({} as Record<string, unknown>);
  const finding = (field: string, value: unknown): Finding[] => [
    {
      message: `its default CR has ${value ? `the invalid ${field} ${JSON.stringify(value)}` : `no ${field}`}.`,
      remedy: `Set spec.data.metadata.${field}, in lower-case letters, digits and dashes.`,
      path: ['spec', 'data', 'metadata', field],
    },
  ];
  if (typeof name !== 'string' || !isObjectName(name)) return finding('name', name);
  const placeable = !namespace || (typeof namespace === 'string' && isNamespaceName(namespace));
  return placeable ? [] : finding('namespace', namespace);
}

function sizeErrors({ spec }: ModuleTemplate): Finding[] {
  const count = spec?.associatedResources?.length ?? 0;
  if (count <= MAX_ASSOCIATED_KINDS) return [];
  const message = `it has ${count} associated resources, and the limit is ${MAX_ASSOCIATED_KINDS}.`;
  const remedy = 'Leave out the kinds of its own CRDs: their objects hold a removal anyway.';
  return [{ message, remedy, path: ['spec', 'associatedResources'] }];
}

/** Each message goes on from "ModuleTemplate x cannot be used:". */
export function templateErrors(template: ModuleTemplate, allowHttp: boolean): Finding[] {
  return [
    ...nameErrors(template),
    ...annotationErrors(template),
    ...linkErrors(template, allowHttp),
    ...defaultCrErrors(template),
    ...sizeErrors(template),
  ];
}
