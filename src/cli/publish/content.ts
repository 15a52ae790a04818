// Makes the manifest that `publish` is asked for: from files and links, from a kustomization, or from a chart.
import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { summarise } from '../../api/describe.ts';
import type { Unstructured } from '../../api/object.ts';
import type { InputFile } from '../../check/files.ts';
import { isKustomization, passedOverNotes, sortFiles } from '../../check/passed-over.ts';
import type { CommandSession } from '../../modules/reader.ts';
import { InputError } from '../../problems/errors.ts';
import { capabilitiesOf, type ChartValues, renderChart, type RenderedChart } from '../../publish/chart.ts';
import { isInstallJob, settleGenerated } from '../../publish/decide/generated.ts';
import { hasCredentials, isRecordable, type Recipe } from '../../publish/decide/recipe.ts';
import {
  type ManifestInput,
  manifestOfObjects,
  objectsOf,
  readManifest,
  valuesText,
} from '../../publish/inputs.ts';
import { kustomize } from '../../publish/programs.ts';
import { hasValues, readValues } from '../../publish/values.ts';
import { type Login, readLogin } from '../../sources/login.ts';
import { firstFew } from '../../text/wording.ts';
import { say } from '../output.ts';
import { linkOf, readSource, readSources } from '../read-source.ts';
import { hasChartFlags, type PublishFlags } from './flags.ts';

export interface ContentRequest {
  flags: PublishFlags;
  module: string;
  version?: string;
  targetNamespace: string;
  secretRef?: string;
  /** Missing where the objects are only printed, and no cluster can be reached. */
  session?: CommandSession;
  /** How the version before was made, and its objects, where the manifest store has them. */
  before: { version?: string; recipe: Recipe; objects: () => Promise<Unstructured[]> };
}

export interface Content extends ManifestInput {
  recipe: Recipe;
  values?: ChartValues;
}

/** Applied as they stand, a chart's or a kustomization's files would be half of something else. */
function manifestsAmong(source: string, files: readonly InputFile[]): { read: InputFile[]; notes: string[] } {
  const found = files.filter(({ isFound }) => isFound).map(({ name }) => name);
  const [chart, kustomization] = [
    found.find((name) => basename(name) === 'Chart.yaml'),
    found.find(isKustomization),
  ];
  if (chart ?? kustomization)
    throw new InputError(
      `${source} holds ${chart ?? kustomization}. Give that folder as ${chart ? '--chart' : '--kustomize'}, or name the files themselves.`,
    );
  const { read, ...passedOver } = sortFiles(files);
  if (read.length === 0)
    throw new InputError(`${source} holds no YAML or JSON file with a Kubernetes object. Check the path.`);
  return { read, notes: passedOverNotes(passedOver) };
}

async function loginFor(
  { secretRef, session }: ContentRequest,
  sources: readonly string[],
): Promise<Login | undefined> {
  if (secretRef === undefined || !sources.some((source) => linkOf(source))) return undefined;
  if (session) return readLogin(session.cluster.client, session.namespace, secretRef);
  if (sources.some(hasCredentials)) return undefined;
  throw new InputError(
    `the credentials are in the Secret ${secretRef}, and no cluster can be reached. Pass --kubeconfig.`,
  );
}

/** The link that the server can fetch by itself. One with credentials is never written into a template. */
function linkToKeep(source: string, secretRef: string | undefined): string | undefined {
  const url = linkOf(source);
  if (url && secretRef !== undefined) Object.assign(url, { username: '', password: '' });
  return url && !hasCredentials(url.href) ? url.href : undefined;
}

async function ofManifests(request: ContentRequest, sources: readonly string[]): Promise<Content> {
  const login = await loginFor(request, sources);
  const [files, notes]: [InputFile[], string[]] = [[], []];
  for (const source of sources) {
    const sorted = manifestsAmong(source, await readSources(source, request.flags.allowHttp ?? false, login));
    files.push(...sorted.read);
    notes.push(...sorted.notes);
  }
  const [[first, ...others], [only = '']] = [files, sources];
  const input =
    first && others.length === 0
      ? readManifest(first, linkToKeep(only, request.secretRef))
      : manifestOfObjects(files.flatMap(objectsOf), 'the manifest');
  if (input.toStore && sources.some(hasCredentials))
    notes.push(
      'the link has credentials, so the manifest is stored in the cluster in its place. To keep the link, put them into a Secret, and pass --secret-ref.',
    );
  return {
    ...input,
    warnings: [...notes, ...input.warnings],
    recipe: { manifests: sources.every(isRecordable) ? [...sources] : undefined },
  };
}

async function valuesFor({ flags, session, before: { recipe } }: ContentRequest): Promise<ChartValues> {
  const files = await Promise.all(
    (flags.values ?? []).map((source) => readSource(source, flags.allowHttp ?? false)),
  );
  const texts = files.map(valuesText);
  const { valuesSecret } = flags.resetValues ? ({} as Recipe) : recipe;
  if (!session || valuesSecret === undefined) return { files: texts, set: flags.set ?? [] };
  const earlier = await readValues(session.cluster.client, session.namespace, valuesSecret);
  const kept = {
    files: flags.values ? [] : earlier.files,
    set: earlier.set.filter((pair) => !flags.set?.includes(pair)),
  };
  if (flags.values && earlier.files.length > 0)
    say(
      `Warning: --values replaces ${recipe.chart === undefined ? 'all the values of the Helm release, those of its --set too' : 'the values files of the version before'}. To add to them, use --set.`,
    );
  if (hasValues(kept)) say('Keeping the values of the version before. To drop them, pass --reset-values.');
  return { files: [...kept.files, ...texts], set: [...kept.set, ...(flags.set ?? [])] };
}

/** A module whose versions are not its chart's must not be given the chart that happens to have its number. */
function chartVersionFor({ flags, version, before }: ContentRequest, chart: string): string | undefined {
  const was = before.recipe.chartVersion;
  const isApart = was !== undefined && was.replace(/^v/, '') !== before.version && !existsSync(chart);
  if (flags.chartVersion !== undefined || version === undefined || !isApart)
    return flags.chartVersion ?? version;
  if (version === before.version) return was;
  throw new InputError(
    `${before.version} was made from version ${was} of the chart. Say which this one is made from, with --chart-version.`,
  );
}

function doubtsAbout(
  { name, version: own }: RenderedChart,
  { flags, version, before }: ContentRequest,
): string[] {
  const { chartName = name } = before.recipe;
  const isOther =
    version !== undefined && flags.chartVersion === undefined && own.replace(/^v/, '') !== version;
  return [
    ...(isOther
      ? [
          `the chart's version is ${own}, and it is published as ${version}. If that is meant, pass --chart-version ${own}.`,
        ]
      : []),
    ...(chartName === name ? [] : [`the chart is ${name}, and that of ${before.version} was ${chartName}.`]),
  ];
}

async function ofChart(request: ContentRequest, chart: string): Promise<Content> {
  const { flags, module, session, targetNamespace: namespace, before } = request;
  const [values, release] = [await valuesFor(request), before.recipe.release ?? module];
  const rendered = await renderChart({
    chart,
    version: chartVersionFor(request, chart),
    release,
    namespace,
    values,
    capabilities: session ? await capabilitiesOf(session.cluster) : [],
    allowHttp: flags.allowHttp ?? false,
  });
  const name = `the chart ${rendered.name} ${rendered.version}`;
  if (flags.chartVersion !== undefined && existsSync(chart) && flags.chartVersion !== rendered.version)
    throw new InputError(`${chart} holds ${name}. Leave out --chart-version, or give another chart.`);
  const [first = [], second = []] = rendered.renderings.map((bytes) => objectsOf({ name, bytes }));
  const { objects, secrets, others, frozen } = settleGenerated(first, second, await before.objects());
  const { adopted } = before.recipe;
  const ran = adopted ? objects.filter(isInstallJob) : [];
  const input = manifestOfObjects(
    objects.filter((object) => !ran.includes(object)),
    name,
  );
  const warnings = [
    ...doubtsAbout(rendered, request),
    ...(session
      ? []
      : ["no cluster can be reached, so the chart was rendered for helm's default version and APIs."]),
    ...(secrets.length === 0
      ? []
      : [
          `the chart makes up values for ${summarise(secrets)}. Such a Secret is created when missing, and never changed.`,
        ]),
    ...(others.length === 0
      ? []
      : [`the chart makes up values for ${summarise(others)}, and the version before has none to keep.`]),
    ...(frozen.length === 0
      ? []
      : [
          `the chart makes up ${firstFew(frozen)}. Each keeps its whole value from the version before, whatever else in it has changed.`,
        ]),
    ...(ran.length === 0
      ? []
      : [`Helm would not run ${summarise(ran)} in an upgrade, so the module does not ship that.`]),
  ];
  const recipe = {
    adopted,
    chart: isRecordable(chart) ? chart : undefined,
    chartName: rendered.name,
    chartVersion: rendered.version,
    release,
  };
  return { ...input, warnings: [...input.warnings, ...warnings], recipe, values };
}

export async function makeContent(request: ContentRequest): Promise<Content> {
  const { manifest = [], kustomize: folder, chart } = request.flags;
  if (chart !== undefined) return ofChart(request, chart);
  if (hasChartFlags(request.flags))
    throw new InputError('--values, --set, --reset-values and --chart-version are for a chart. Add --chart.');
  if (folder === undefined) return ofManifests(request, manifest);
  const input = readManifest({ name: `the output of ${folder}`, bytes: await kustomize(folder) });
  return { ...input, recipe: { kustomize: isRecordable(folder) ? folder : undefined } };
}
