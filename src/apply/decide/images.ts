// Points workloads at the images that an OCM component names, which may have been mirrored to another registry.
import { describeObject } from '../../api/describe.ts';
import { fieldAt, type FieldPath, listAt, type Unstructured, withField } from '../../api/object.ts';
import { InputError } from '../../problems/errors.ts';
import { type ImageReference, parseImage } from '../../sources/references/image.ts';
import { firstFew } from '../../text/wording.ts';
import { containersOf } from './pod-specs.ts';

/** The image's name, then its folders from the innermost, then its host. */
function stepsOf({ repository }: ImageReference): string[] {
  return repository.split('/').toReversed();
}

function similarity(image: ImageReference, mirror: ImageReference): number {
  if (image.digest !== undefined && image.digest === mirror.digest) return Infinity;
  const [own, other] = [stepsOf(image), stepsOf(mirror)];
  const firstDifference = own.findIndex((step, index) => step !== other[index]);
  return firstDifference < 0 ? own.length : firstDifference;
}

/** By name and tag; among several, by digest and then by the longest common path. With no tag, only its digest names an image. */
function mirrorsOf(image: ImageReference, mirrors: readonly ImageReference[]): ImageReference[] {
  const [name] = stepsOf(image);
  const by = image.tag === undefined && image.digest !== undefined ? 'digest' : 'tag';
  const candidates = mirrors.filter((mirror) => stepsOf(mirror)[0] === name && mirror[by] === image[by]);
  const best = Math.max(...candidates.map((mirror) => similarity(image, mirror)));
  return candidates.filter((mirror) => similarity(image, mirror) === best);
}

// Operators take the images of what they start from their environment.
function imagePaths(object: Unstructured): FieldPath[] {
  return containersOf(object).flatMap((at) => [
    [...at, 'image'],
    ...listAt(object, [...at, 'env']).map((_, index) => [...at, 'env', index, 'value']),
  ]);
}

function localise(object: Unstructured, path: FieldPath, mirrors: readonly ImageReference[]): Unstructured {
  const image = parseImage(fieldAt(object, path));
  // A bare word in the environment, such as the operator's name, is no image.
  if (!image || (path.at(-1) === 'value' && image.text === stepsOf(image)[0])) return object;
  const found = mirrorsOf(image, mirrors);
  if (new Set(found.map(({ digest, text }) => digest ?? text)).size > 1) {
    const candidates = firstFew(found.map(({ text }) => text));
    throw new InputError(
      `the image ${image.text} of ${describeObject(object)} could be any of ${candidates}. Give them distinct names or tags in the OCM component.`,
    );
  }
  return found[0] ? withField(object, path, found[0].text) : object;
}

export function localiseImages(
  objects: readonly Unstructured[],
  images: readonly string[] = [],
): readonly Unstructured[] {
  const mirrors = images.flatMap((text) => parseImage(text) ?? []);
  if (mirrors.length === 0) return objects;
  return objects.map((object) =>
    imagePaths(object).reduce((result, path) => localise(result, path, mirrors), object),
  );
}
