// The part of the catalogue that is copied to a runtime, for its users to read.
import { faultOf } from '../../api/invalid.ts';
import type { Kyma, ModuleReleaseMeta, ModuleTemplate } from '../../api/kinds.ts';
import { entryOf } from '../../api/kyma.ts';
import { ANNOTATION, LABEL, RUNTIME_KYMA, templateName } from '../../api/names.ts';
import { isTerminating, type KubeObject, objectKey } from '../../api/object.ts';
import { uniqueBy } from '../../base/collections.ts';
import type { Catalogue } from '../../catalogue/resolve.ts';
import { restrictionOn } from '../../catalogue/visibility.ts';
import { showLink } from '../../http/addresses/web-address.ts';

export type Copy = KubeObject & { spec?: unknown };

function copyOf(
  { apiVersion, kind, metadata: { name, labels, annotations } }: KubeObject,
  spec: unknown,
): Copy {
  const metadata = {
    name,
    namespace: RUNTIME_KYMA.namespace,
    labels: { ...labels, [LABEL.managedBy]: 'kyma' },
    annotations,
  };
  return { apiVersion, kind, metadata, spec };
}

// A link may carry the platform's password or a signed query, and only the control plane fetches it.
function templateCopy(template: ModuleTemplate): Copy {
  const { spec } = template;
  if (!spec?.resources?.some(({ link }) => /[@?]/.test(link))) return copyOf(template, spec);
  const resources = spec.resources.map((resource) => ({ ...resource, link: showLink(resource.link) }));
  return copyOf(template, { ...spec, resources });
}

// The stages and their approvals are the platform's concern, and a pause must not be a write in every runtime.
function metaCopy(meta: ModuleReleaseMeta, channels: readonly unknown[]): Copy {
  const { [ANNOTATION.approved]: _approved, ...kept } = meta.metadata.annotations ?? {};
  const metadata = { ...meta.metadata, annotations: Object.keys(kept).length === 0 ? undefined : kept };
  return copyOf({ ...meta, metadata }, { ...meta.spec, channels, rollout: undefined });
}

/** Each module with the channels that this Kyma may install, and their templates and the pinned one. Templates come first. */
export function visibleCatalogue(
  kyma: Kyma,
  metas: readonly ModuleReleaseMeta[],
  catalogue: Pick<Catalogue, 'template'>,
): Copy[] {
  const offers = metas
    .filter((meta) => !meta.spec?.mandatory && !isTerminating(meta) && !faultOf(meta))
    .map((meta) => {
      const module = meta.metadata.name;
      const visible = (version: string | undefined): ModuleTemplate[] => {
        const template = version ? catalogue.template(templateName(module, version)) : undefined;
        return template && !faultOf(template) && !restrictionOn(kyma, meta, template) ? [template] : [];
      };
      const channels = (meta.spec?.channels ?? []).filter(({ version }) => visible(version).length > 0);
      return {
        metas: channels.length === 0 ? [] : [metaCopy(meta, channels)],
        templates: [...channels.map(({ version }) => version), entryOf(kyma, module)?.version].flatMap(
          visible,
        ),
      };
    });
  const templates = uniqueBy(
    offers.flatMap((offer) => offer.templates),
    objectKey,
  );
  return [...templates.map(templateCopy), ...offers.flatMap((offer) => offer.metas)];
}
