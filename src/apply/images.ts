// Points workloads at the images that an OCM component names, which may have been mirrored to another registry.
import {
  fieldAt,
  type FieldPath,
  kindKey,
  kindOf,
  listAt,
  type Unstructured,
  withField,
} from '../api/object.ts';

const POD = ['spec', 'template', 'spec'];
const POD_SPECS = new Map([
  ['Deployment.apps', POD],
  ['StatefulSet.apps', POD],
  ['DaemonSet.apps', POD],
  ['Job.batch', POD],
  ['CronJob.batch', ['spec', 'jobTemplate', ...POD]],
]);

const REFERENCE =
  /^(?:[\w.-]+(?::\d+)?\/)?(?:[a-z0-9._-]+\/)*([a-z0-9._-]+(?::[\w.-]+)?)(?:@\w+:[0-9a-f]+)?$/;

/** `name:tag`, by which an image and its mirror are the same. */
function identityOf(text: unknown): string | undefined {
  return typeof text === 'string' && text.length <= 512 ? REFERENCE.exec(text)?.[1] : undefined;
}

// Operators take the images of what they start from their environment.
function imagePaths(object: Unstructured): FieldPath[] {
  const pod = POD_SPECS.get(kindKey(kindOf(object)));
  const lists = pod ? ['containers', 'initContainers'].map((list) => [...pod, list]) : [];
  const containers = lists.flatMap((list) => listAt(object, list).map((_, index) => [...list, index]));
  return containers.flatMap((at) => [
    [...at, 'image'],
    ...listAt(object, [...at, 'env']).map((_, index) => [...at, 'env', index, 'value']),
  ]);
}

export function localiseImages(
  objects: readonly Unstructured[],
  images: readonly string[] = [],
): Unstructured[] {
  // Of two with one name and tag, the first counts.
  const mirrors = new Map(images.toReversed().map((image) => [identityOf(image), image]));
  mirrors.delete(undefined);
  return objects.map((object) =>
    (mirrors.size === 0 ? [] : imagePaths(object)).reduce((result, path) => {
      const text = fieldAt(object, path);
      const mirror = mirrors.get(identityOf(text));
      // A bare word in the environment, such as the operator's name, is no image.
      const isImage = path.at(-1) === 'image' || /[:/]/.test(String(text));
      return mirror !== undefined && isImage ? withField(result, path, mirror) : result;
    }, object),
  );
}
