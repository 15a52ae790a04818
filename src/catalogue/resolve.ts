import { faultOf } from '../api/invalid.ts';
import type { ModuleReleaseMeta, ModuleTemplate, Release } from '../api/kinds.ts';
import { ANNOTATION, templateName } from '../api/names.ts';
import { problemText } from '../problems/problem.ts';
import { sourcesOf } from '../sources/kinds/all.ts';
import { firstFew } from '../text/wording.ts';
import { templateErrors } from './template-errors.ts';

export interface Catalogue {
  releaseMeta(module: string): ModuleReleaseMeta | undefined;
  template(name: string): ModuleTemplate | undefined;
}

export interface VersionRequest {
  module: string;
  channel: string;
  /** A version that overrules the channel. */
  pinned?: string;
}

export interface Resolved {
  release: Release;
  template: ModuleTemplate;
}

export type Resolution = ({ resolved: true } & Resolved) | { resolved: false; problem: string };

/** A mandatory module has one version, whatever the channel. */
export function versionOn(meta: ModuleReleaseMeta | undefined, channel: string): string | undefined {
  if (meta?.spec?.mandatory) return meta.spec.mandatory.version;
  return meta?.spec?.channels?.find((offer) => offer.channel === channel)?.version || undefined;
}

export function channelsOf(meta: ModuleReleaseMeta): string[] {
  return (meta.spec?.channels ?? []).map(({ channel }) => channel);
}

/** Everything that a template says about installing its version. */
export function releaseOfTemplate({ metadata, spec = {} }: ModuleTemplate): Release {
  return {
    version: spec.version,
    link: spec.resources?.find(({ name }) => name === 'rawManifest')?.link,
    pin: metadata.annotations?.[ANNOTATION.manifestDigest],
    resource: spec.data,
    manager: spec.manager,
    associatedResources: spec.associatedResources,
    managerFinalizer: metadata.annotations?.[ANNOTATION.managerFinalizer],
    operatorMade: metadata.annotations?.[ANNOTATION.operatorMade],
    operatorMadeObjects: metadata.annotations?.[ANNOTATION.operatorMadeObjects],
    allowReplace: metadata.annotations?.[ANNOTATION.allowReplace] === 'true' || undefined,
    migrateStorage: metadata.annotations?.[ANNOTATION.migrateStorage] === 'true' || undefined,
    requires: metadata.annotations?.[ANNOTATION.requires] || undefined,
    targetNamespace: metadata.annotations?.[ANNOTATION.targetNamespace],
    secretRef: metadata.annotations?.[ANNOTATION.secretRef],
  };
}

function unresolved(problem: string): Resolution {
  return { resolved: false, problem };
}

function whyNotOffered(meta: ModuleReleaseMeta | undefined, { module, channel }: VersionRequest): string {
  if (!meta)
    return `the catalogue has no ModuleReleaseMeta "${module}". Correct the name, or add the module.`;
  const offered = firstFew(channelsOf(meta), 10);
  const remedy = offered === '' ? 'Add it to the ModuleReleaseMeta' : `Choose from: ${offered}`;
  return `module "${module}" has no channel "${channel}". ${remedy}.`;
}

/** Channel, then version, then template. */
export function resolve(catalogue: Catalogue, request: VersionRequest): Resolution {
  const { module, channel, pinned } = request;
  const meta = catalogue.releaseMeta(module);
  const ofMeta = faultOf(meta);
  if (ofMeta) return unresolved(problemText(ofMeta));
  const version = pinned ?? versionOn(meta, channel);
  if (version === undefined) return unresolved(whyNotOffered(meta, request));
  const name = templateName(module, version);
  const template = catalogue.template(name);
  if (!template) {
    const [source, remedy] = pinned
      ? ['its entry pins', 'correct the pin']
      : meta?.spec?.mandatory
        ? ['it is mandatory at', 'correct the version']
        : [`channel "${channel}" points at`, 'move the channel'];
    return unresolved(`${source} ${version}, but there is no ModuleTemplate ${name}. Add it, or ${remedy}.`);
  }
  const ofTemplate = faultOf(template);
  if (ofTemplate) return unresolved(problemText(ofTemplate));
  // Whether plain HTTP will do is for the download to say.
  const [fault] = templateErrors(template, true);
  const release = { ...releaseOfTemplate(template), component: meta?.spec?.ocmComponentName || undefined };
  if (!fault && sourcesOf(release).length > 0) return { resolved: true, release, template };
  const why = fault
    ? `${fault.message} ${fault.remedy}`
    : 'it has no manifest. Add a link named rawManifest to spec.resources, or ocmComponentName to the ModuleReleaseMeta.';
  return unresolved(`ModuleTemplate ${name} cannot be used: ${why}`);
}
