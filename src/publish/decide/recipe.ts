// How a template's manifest was made, so that the next version can be made in the same way. It holds no value of a chart's.

import type { ModuleTemplate } from '../../api/kinds.ts';
import { ANNOTATION } from '../../api/names.ts';
import { checker } from '../../api/validation/validate.ts';
import { parseJson } from '../../base/json.ts';
import { isDowngrade } from '../../catalogue/versions.ts';
import { InputError, messageOf } from '../../problems/errors.ts';
import { sentence } from '../../text/wording.ts';

/** It is stored as JSON in an annotation, so fields are only ever added. */
export interface Recipe {
  manifests?: string[];
  kustomize?: string;
  /** As it was given. A release that was adopted does not say where its chart came from. */
  chart?: string;
  chartName?: string;
  chartVersion?: string;
  /** The chart's `.Release.Name`. */
  release?: string;
  /** The Secret that has the chart's values, where any were given. */
  valuesSecret?: string;
  /** Helm installed it, or a version before it. */
  adopted?: boolean;
}

const TEXT = { type: 'string' };
const checkRecipe = checker({
  type: 'object',
  properties: {
    manifests: { type: 'array', items: TEXT },
    kustomize: TEXT,
    chart: TEXT,
    chartName: TEXT,
    chartVersion: TEXT,
    release: TEXT,
    valuesSecret: TEXT,
    adopted: { type: 'boolean' },
  },
});

export function recipeOf(template: ModuleTemplate | undefined): Recipe {
  try {
    const recipe = parseJson(template?.metadata.annotations?.[ANNOTATION.renderedFrom] ?? '{}');
    const fault = checkRecipe(recipe);
    if (fault === undefined) return recipe as Recipe;
    throw new Error(fault);
  } catch (error) {
    throw new InputError(
      `the annotation ${ANNOTATION.renderedFrom} of ModuleTemplate ${template?.metadata.name} cannot be read: ${sentence(messageOf(error))} Take it off.`,
      { cause: error },
    );
  }
}

const SECRET_PARAMETER = /token|sig|key|secret|pass|auth|credential/i;

export function hasCredentials(link: string): boolean {
  const url = URL.parse(link);
  return (
    url !== null &&
    (url.username !== '' ||
      url.password !== '' ||
      [...url.searchParams.keys()].some((name) => SECRET_PARAMETER.test(name)))
  );
}

/** Whether it can be read again, and written where others read it. */
export function isRecordable(source: string): boolean {
  return source !== '-' && !/^\/(dev|proc)\//.test(source) && !hasCredentials(source.replace(/^git::/, ''));
}

/** The same sources for another version. Makers put the version into their links and folders. */
export function sourcesFor(
  { manifests, kustomize, chart }: Recipe,
  from: string,
  to: string,
): Pick<Recipe, 'manifests' | 'kustomize' | 'chart'> {
  const version = new RegExp(String.raw`(?<![\d.])${from.replaceAll(/[.+]/g, '[$&]')}(?!\.?\d)`, 'g');
  const moved = (source: string): string => source.replaceAll(version, to);
  return {
    manifests: manifests?.map(moved),
    kustomize: kustomize && moved(kustomize),
    chart: chart && moved(chart),
  };
}

/** The template that a new version follows: the newest that is not above it, which is itself where it is replaced. */
export function predecessorOf(
  templates: readonly ModuleTemplate[],
  version: string | undefined,
): ModuleTemplate | undefined {
  const newest = (among: readonly ModuleTemplate[]): ModuleTemplate | undefined =>
    among.reduce<ModuleTemplate | undefined>(
      (best, next) => (best && isDowngrade(best.spec?.version, next.spec?.version) ? best : next),
      undefined,
    );
  const earlier = templates.filter(({ spec }) => !isDowngrade(spec?.version, version));
  return templates.find(({ spec }) => spec?.version === version) ?? newest(earlier) ?? newest(templates);
}
