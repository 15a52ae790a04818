import { InputError, messageOf } from '../api/errors.ts';
import type { ModuleReleaseMeta, ModuleTemplate, Release } from '../api/kinds.ts';
import { ANNOTATION, isFinalizerName } from '../api/names.ts';
import { isRecord } from '../api/json.ts';
import { parseSelector } from '../api/selector.ts';
import { firstFew } from '../api/wording.ts';
import { DIGEST } from '../sources/link.ts';

export interface Catalogue {
  releaseMeta(module: string): ModuleReleaseMeta | undefined;
  template(name: string): ModuleTemplate | undefined;
}

export interface Resolved {
  release: Release;
  template: ModuleTemplate;
  ocmComponentName?: string;
}

export type Resolution = ({ resolved: true } & Resolved) | { resolved: false; problem: string };

function checkAnnotations({ pin, managerFinalizer, operatorMade }: Release): void {
  if (pin !== undefined && !DIGEST.test(pin)) {
    throw new InputError(`${ANNOTATION.manifestDigest} should read sha256:<64 hex digits>. Correct it.`);
  }
  if (managerFinalizer !== undefined && !isFinalizerName(managerFinalizer)) {
    throw new InputError(
      `${ANNOTATION.managerFinalizer} is no finalizer name. Write it like example.com/cleanup.`,
    );
  }
  if (operatorMade !== undefined) parseSelector(operatorMade);
}

/** Everything that a template says about installing its version. Throws where that cannot work. */
export function releaseOfTemplate({ metadata, spec = {} }: ModuleTemplate): Release {
  const release: Release = {
    version: spec.version,
    link: spec.resources?.find(({ name }) => name === 'rawManifest')?.link,
    pin: metadata.annotations?.[ANNOTATION.manifestDigest],
    resource: spec.data,
    manager: spec.manager,
    associatedResources: spec.associatedResources,
    managerFinalizer: metadata.annotations?.[ANNOTATION.managerFinalizer],
    operatorMade: metadata.annotations?.[ANNOTATION.operatorMade],
  };
  if (release.link === undefined) {
    throw new InputError('it has no manifest. Add a link named rawManifest to spec.resources.');
  }
  const data: unknown = spec.data;
  if (isRecord(data) && !(isRecord(data.metadata) && data.metadata.name)) {
    throw new InputError('its default CR has no name. Set spec.data.metadata.name.');
  }
  checkAnnotations(release);
  return release;
}

function lookUp(catalogue: Catalogue, module: string, channel: string): Resolved {
  const meta = catalogue.releaseMeta(module);
  if (!meta) {
    throw new InputError(
      `the catalogue has no ModuleReleaseMeta "${module}". Correct the name, or add the module.`,
    );
  }
  const channels = meta.spec?.channels ?? [];
  const version = channels.find((offer) => offer.channel === channel)?.version;
  if (!version) {
    const offered = firstFew(
      channels.map((offer) => offer.channel),
      10,
    );
    const remedy = offered === '' ? 'Add it to the ModuleReleaseMeta' : `Choose from: ${offered}`;
    throw new InputError(`module "${module}" has no channel "${channel}". ${remedy}.`);
  }
  const name = templateName(module, version);
  const template = catalogue.template(name);
  if (!template) {
    throw new InputError(
      `channel "${channel}" points at ${version}, but there is no ModuleTemplate ${name}. Add it, or move the channel.`,
    );
  }
  try {
    const release = { ...releaseOfTemplate(template), version };
    return { release, template, ocmComponentName: meta.spec?.ocmComponentName };
  } catch (error) {
    throw new InputError(`ModuleTemplate ${name} cannot be used: ${messageOf(error)}`, { cause: error });
  }
}

/** `<module>-<version>`, with the two things that SemVer allows and object names do not spelled otherwise. */
export function templateName(module: string, version: string): string {
  return `${module}-${version.replace('+', '-').toLowerCase()}`;
}

/** Channel, then version, then template. */
export function resolve(catalogue: Catalogue, module: string, channel: string): Resolution {
  try {
    return { resolved: true, ...lookUp(catalogue, module, channel) };
  } catch (error) {
    if (error instanceof InputError) return { resolved: false, problem: error.message };
    throw error;
  }
}
