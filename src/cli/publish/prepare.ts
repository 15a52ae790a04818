// From the flags of `publish`, and the module's version before, to the template that is published.

import { assertWhole } from '../../api/invalid.ts';
import type { ModuleTemplate, Release } from '../../api/kinds.ts';
import { targetNamespaceOf } from '../../api/manifest.ts';
import { ANNOTATION } from '../../api/names.ts';
import type { Unstructured } from '../../api/object.ts';
import { explainMisplaced } from '../../apply/decide/misplaced.ts';
import { toJson } from '../../base/json.ts';
import { memoize } from '../../base/memoize.ts';
import {
  type Additions,
  additionsOf,
  bareTemplate,
  type ChannelVersion,
  definedKinds,
  withAdditions,
  withContent,
} from '../../catalogue/draft.ts';
import { releaseOfTemplate } from '../../catalogue/resolve.ts';
import { defaultCrMisfit, unshippedManager } from '../../catalogue/template-fit.ts';
import type { CommandSession } from '../../modules/reader.ts';
import { InputError } from '../../problems/errors.ts';
import { problemText } from '../../problems/problem.ts';
import type { ChartValues } from '../../publish/chart.ts';
import { hasCredentials, predecessorOf, recipeOf, sourcesFor } from '../../publish/decide/recipe.ts';
import { readDefaultCr, readTemplate, validatedTemplate } from '../../publish/inputs.ts';
import { hasValues, valuesSecretName } from '../../publish/values.ts';
import { ManifestStore } from '../../sources/manifest-store.ts';
import { firstFew } from '../../text/wording.ts';
import { readRawManifest } from '../../yaml/raw-manifest.ts';
import { say } from '../output.ts';
import { linkOf, readSource } from '../read-source.ts';
import { type Content, makeContent } from './content.ts';
import { annotationsOf, describesTemplate, hasChartFlags, hasSource, type PublishFlags } from './flags.ts';

export interface Publication {
  /** Missing where only the channel moves. */
  template?: ModuleTemplate;
  offer: ChannelVersion;
  toStore?: Uint8Array;
  values?: ChartValues;
}

async function findPredecessor(
  session: CommandSession | undefined,
  module: string,
  version: string | undefined,
): Promise<ModuleTemplate | undefined> {
  if (!session) return undefined;
  const templates = (await session.lifecycle.templates()).filter(({ spec }) => spec?.moduleName === module);
  const previous = predecessorOf(templates, version);
  // The new version takes its settings, and would lack those that cannot be read.
  if (previous) assertWhole(previous);
  return previous;
}

async function storedObjects(
  session: CommandSession | undefined,
  template: ModuleTemplate | undefined,
): Promise<Unstructured[]> {
  const digest = template?.metadata.annotations?.[ANNOTATION.manifestDigest];
  const bytes =
    session && digest
      ? await new ManifestStore(session.cluster.client, session.namespace).read(digest)
      : undefined;
  return bytes ? readRawManifest(bytes, Infinity) : [];
}

/** The flags with the sources of the version before. Undefined where that does not say how it was made. */
function repeated(flags: PublishFlags, previous: ModuleTemplate): PublishFlags | undefined {
  const recipe = recipeOf(previous);
  const {
    manifests: manifest,
    kustomize,
    chart,
  } = sourcesFor(recipe, previous.spec?.version ?? '', flags.version ?? '');
  const sources = { manifest, kustomize, chart };
  if (!hasSource(sources)) return undefined;
  say(
    `Making ${flags.version} as ${previous.spec?.version} was made, from ${firstFew(manifest ?? [kustomize ?? chart ?? ''], 10)}.`,
  );
  return { ...flags, ...sources };
}

/** A version that was mistyped must not be published with the files of the one before. */
function checkIsNew(
  { digest, recipe }: Content,
  previous: ModuleTemplate | undefined,
  flags: PublishFlags,
): void {
  if (!previous) return;
  const isSame =
    recipe.chartVersion === undefined
      ? digest === releaseOfTemplate(previous).pin
      : recipe.chartVersion === recipeOf(previous).chartVersion && !hasChartFlags(flags);
  if (isSame && previous.spec?.version !== flags.version)
    throw new InputError(
      `the catalogue has no version ${flags.version}, and those sources still give ${previous.spec?.version}. Check the version, or give --manifest, --kustomize or --chart.`,
    );
}

/** Credentials follow a link only to the host that they were given for. */
function inherited(previous: ModuleTemplate | undefined, links: readonly string[]): Additions['annotations'] {
  const { targetNamespace, secretRef, link = '' } = previous ? releaseOfTemplate(previous) : ({} as Release);
  const origins = [link, ...(recipeOf(previous).manifests ?? [])].flatMap(
    (source) => linkOf(source)?.origin ?? [],
  );
  const isSameHost =
    links.length > 0 && links.every((source) => origins.includes(linkOf(source)?.origin ?? ''));
  return {
    [ANNOTATION.targetNamespace]: targetNamespace,
    [ANNOTATION.secretRef]: isSameHost ? secretRef : undefined,
  };
}

function warnOf(
  template: ModuleTemplate,
  { objects, warnings }: Content,
  previous: ModuleTemplate = template,
): void {
  const [from = '', to = ''] = [previous, template].map((one) => targetNamespaceOf(releaseOfTemplate(one)));
  if (from !== to)
    say(
      `Warning: where it is installed, its objects move from ${from} to ${to}. Claims, and Secrets and ConfigMaps that someone has filled, are retained in ${from}. Copy what you need of them.`,
    );
  const misplaced = explainMisplaced(objects, to);
  for (const doubt of [
    ...warnings,
    defaultCrMisfit(template, objects)?.message,
    unshippedManager(template, objects),
    misplaced && problemText(misplaced),
  ])
    if (doubt) say(`Warning: ${doubt}`);
}

interface Draft {
  flags: PublishFlags;
  /** As far as it is known before the manifest is made. A chart may have yet to give the version. */
  base: ModuleTemplate;
  previous?: ModuleTemplate;
  /** Its sources and all its settings are those of the version before. */
  isRepeat?: boolean;
}

function annotationsFor(
  { flags, base, previous }: Draft,
  carried: Additions,
): NonNullable<Additions['annotations']> {
  const sources = hasSource(flags) ? flags.manifest : [releaseOfTemplate(base).link ?? ''];
  const links = sources?.filter((source) => linkOf(source)) ?? [];
  if (flags.secretRef !== undefined && links.length === 0)
    throw new InputError('--secret-ref is for a link to a manifest. For a chart, log in with helm.');
  if (flags.secretRef !== undefined && new Set(links.map((link) => linkOf(link)?.origin)).size > 1)
    throw new InputError(
      '--secret-ref would send its credentials to several hosts. Download the files of the others first.',
    );
  return {
    ...inherited(previous, links),
    ...carried.annotations,
    ...base.metadata.annotations,
    ...annotationsOf(flags),
  };
}

function withManifest(base: ModuleTemplate, content: Content): ModuleTemplate {
  const { moduleName = '', version } = base.spec ?? {};
  const { recipe, values } = content;
  const versioned =
    version === '' ? bareTemplate(moduleName, recipe.chartVersion?.replace(/^v/, '') ?? '') : base;
  const valuesSecret = values && hasValues(values) ? valuesSecretName(versioned.metadata.name) : undefined;
  return withAdditions(withContent(versioned, content), {
    annotations: { [ANNOTATION.renderedFrom]: toJson({ ...recipe, valuesSecret }) },
  });
}

async function complete(draft: Draft, session?: CommandSession): Promise<Publication> {
  const { flags, base, previous, isRepeat } = draft;
  const { namespace, channel, allowHttp = false } = flags;
  const { moduleName: module = '', version } = base.spec ?? {};
  const before = {
    version: previous?.spec?.version,
    recipe: recipeOf(previous),
    objects: memoize(() => storedObjects(session, previous)),
  };
  const carried = isRepeat && previous ? additionsOf(previous, definedKinds(await before.objects())) : {};
  const described = withAdditions(base, { annotations: annotationsFor(draft, carried) });
  const { secretRef, ...release } = releaseOfTemplate(described);
  const request = {
    flags,
    module,
    version: version || undefined,
    targetNamespace: targetNamespaceOf(release),
    secretRef,
    session,
    before,
  };
  const content = hasSource(flags) ? await makeContent(request) : undefined;
  if (content && isRepeat) checkIsNew(content, previous, flags);

  const drafted = withAdditions(content ? withManifest(base, content) : base, {
    defaultCr:
      flags.defaultCr === undefined
        ? carried.defaultCr
        : readDefaultCr(await readSource(flags.defaultCr, allowHttp)),
    associated: [carried.associated, flags.associated].flatMap((kinds) => kinds ?? []),
    annotations: {
      ...described.metadata.annotations,
      ...(content && { [ANNOTATION.renderedFrom]: undefined, [ANNOTATION.manifestDigest]: undefined }),
    },
  });
  const template = validatedTemplate(drafted, namespace, allowHttp);
  if (content) warnOf(template, content, previous);
  return {
    ...content,
    template,
    offer: { module, version: releaseOfTemplate(template).version ?? '', channel, namespace },
  };
}

async function ofTemplateFile(
  file: string,
  flags: PublishFlags,
  session?: CommandSession,
): Promise<Publication> {
  const base = readTemplate(await readSource(file, flags.allowHttp ?? false), flags.namespace);
  const { moduleName = '', version } = base.spec ?? {};
  const previous = await findPredecessor(session, moduleName, version);
  if (hasSource(flags)) return complete({ flags, base, previous }, session);
  if (hasChartFlags(flags)) throw new InputError('values are for a chart. Add --chart.');
  // A link with credentials is fetched here, so that they can be left out.
  const { link = '' } = releaseOfTemplate(base);
  return complete(
    { flags: hasCredentials(link) ? { ...flags, manifest: [link] } : flags, base, previous },
    session,
  );
}

export async function prepare(
  file: string | undefined,
  flags: PublishFlags,
  session?: CommandSession,
): Promise<Publication> {
  if (file !== undefined) return ofTemplateFile(file, flags, session);
  const { name = '', version = '', namespace, channel } = flags;
  const [base, previous] = [bareTemplate(name, version), await findPredecessor(session, name, flags.version)];
  if (hasSource(flags)) return complete({ flags, base, previous }, session);
  const isPublished = previous?.spec?.version === version;
  const again =
    previous && (!isPublished || describesTemplate(flags)) ? repeated(flags, previous) : undefined;
  if (again) return complete({ flags: again, base, previous, isRepeat: true }, session);
  if (describesTemplate(flags))
    throw new InputError('give either a ModuleTemplate file, or --name, --version and --manifest.');
  return { offer: { module: name, version, channel, namespace } };
}
