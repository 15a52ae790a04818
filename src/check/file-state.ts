import {
  decodeKyma,
  decodeManifest,
  decodeModuleReleaseMeta,
  decodeModuleTemplate,
  type Kyma,
  type Manifest,
  type ModuleReleaseMeta,
  type ModuleTemplate,
} from '../api/kinds.ts';
import {
  type GroupKind,
  kindKey,
  kindOf,
  type KubeObject,
  objectKey,
  type ObjectRef,
  refKey,
} from '../api/object.ts';
import { KYMAS, MANIFESTS, MODULE_RELEASE_METAS, MODULE_TEMPLATES } from '../api/resources.ts';
import { groupBy } from '../base/collections.ts';

/** The objects of some files, as a cluster that holds nothing else. Of two with one identity, the later counts. */
export class FileState {
  readonly kymas: Kyma[];
  readonly manifests: Manifest[];
  readonly releaseMetas: ModuleReleaseMeta[];
  readonly #namespace: string;
  readonly #objects: Map<string, KubeObject>;
  readonly #byKind: Map<string, KubeObject[]>;

  constructor(objects: readonly KubeObject[], namespace: string) {
    this.#namespace = namespace;
    this.#objects = new Map(objects.map((object) => [objectKey(object), object]));
    this.#byKind = groupBy(this.#objects.values(), (object) => kindKey(kindOf(object)));
    const inNamespace = (kind: GroupKind): KubeObject[] =>
      this.list(kind).filter((o) => o.metadata.namespace === namespace);
    this.kymas = inNamespace(KYMAS).map(decodeKyma);
    this.manifests = inNamespace(MANIFESTS).map(decodeManifest);
    this.releaseMetas = inNamespace(MODULE_RELEASE_METAS).map(decodeModuleReleaseMeta);
  }

  get hasCatalogue(): boolean {
    return this.list(MODULE_RELEASE_METAS).length + this.list(MODULE_TEMPLATES).length > 0;
  }

  get modules(): string[] {
    return this.releaseMetas.map(({ metadata }) => metadata.name);
  }

  find(ref: ObjectRef): KubeObject | undefined {
    return this.#objects.get(refKey(ref));
  }

  list(kind: GroupKind): KubeObject[] {
    return this.#byKind.get(kindKey(kind)) ?? [];
  }

  releaseMeta(name: string): ModuleReleaseMeta | undefined {
    const object = this.find({ ...MODULE_RELEASE_METAS, namespace: this.#namespace, name });
    return object && decodeModuleReleaseMeta(object);
  }

  template(name: string): ModuleTemplate | undefined {
    const object = this.find({ ...MODULE_TEMPLATES, namespace: this.#namespace, name });
    return object && decodeModuleTemplate(object);
  }
}
