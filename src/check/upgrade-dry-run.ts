// `check --fetch`: fetches what a change would have installed, and runs the preflight of each upgrade that it sets off.
import { decodeModuleTemplate, type ModuleTemplate, type Release } from '../api/kinds.ts';
import { templateName } from '../api/names.ts';
import { type FieldPath, sameKind, type Unstructured } from '../api/object.ts';
import { KYMAS, MODULE_TEMPLATES } from '../api/resources.ts';
import { localiseImages } from '../apply/decide/images.ts';
import { planOffline } from '../apply/decide/plan.ts';
import { applyPatches, PATCH_REMEDY, PatchMismatch } from '../apply/patches/apply.ts';
import { withIgnored } from '../apply/patches/ignore.ts';
import { sameJson } from '../base/json.ts';
import { memoize } from '../base/memoize.ts';
import { movesOf, type Patches, patchesFor } from '../catalogue/moves.ts';
import { releaseOfTemplate } from '../catalogue/resolve.ts';
import { templateErrors } from '../catalogue/template-errors.ts';
import { defaultCrMisfit, unshippedManager } from '../catalogue/template-fit.ts';
import { attempt, type Known } from '../problems/errors.ts';
import { fetchManifest, type FetchSettings, missingFlagHint } from '../sources/fetch-manifest.ts';
import { sourceKey } from '../sources/kinds/all.ts';
import { counted, sentence } from '../text/wording.ts';
import type { Write } from './changes.ts';
import { placeIn } from './documents.ts';
import { MissingState, SKIP_REASONS } from './file-view.ts';
import type { ChangeSet, Inspector } from './options.ts';
import type { Inspection } from './result.ts';
import { compareManifests, validateManifest } from './upgrade.ts';

const UNUSABLE = {
  id: 'unusable-manifest',
  summary: 'A raw manifest cannot be fetched, read or installed, or has another digest than is pinned',
};
const HELD = { id: 'upgrade-held', summary: 'An upgrade that the change sets off would be held' };
const MISMATCH = {
  id: 'patch-mismatch',
  summary: 'A patch, or an item of ignore, does not fit the version that its module would get',
};

type Objects = readonly Unstructured[];

interface Version {
  template: ModuleTemplate;
  release: Release;
}

interface Place {
  write: Write;
  path: FieldPath;
}

/** A version that the change would have installed, with the place that asks for it. */
type Candidate = Version & Place;

class UpgradeDryRun {
  readonly result: Inspection = { findings: [], skipped: [], notes: [] };
  readonly #changes: ChangeSet;
  readonly #settings: FetchSettings;
  readonly #done = new Set<string>();

  constructor(changes: ChangeSet, settings: FetchSettings) {
    this.#changes = changes;
    this.#settings = settings;
  }

  /** A template that is new, or that is edited while it is installed. */
  async template(write: Write): Promise<void> {
    const { object, oldObject } = write.change;
    const before = await this.#versionOf(oldObject && decodeModuleTemplate(oldObject), 'earlier');
    const after = await this.#versionOf(object && decodeModuleTemplate(object), 'later');
    if (!after) return;
    const index = after.template.spec?.resources?.findIndex(({ name }) => name === 'rawManifest') ?? -1;
    const path = index < 0 ? ['spec'] : ['spec', 'resources', index, 'link'];
    await this.#tryUpgrade(before, { ...after, write, path });
  }

  async moves(write: Write): Promise<void> {
    const { earlier, later } = this.#changes;
    for (const { module, from, to, path } of await movesOf(write.change, this.#changes)) {
      const after = await this.#versionOf(await later.template(templateName(module, to)), 'later');
      const old = from === undefined ? undefined : await earlier.template(templateName(module, from));
      const before = await this.#versionOf(old, 'earlier');
      if (from !== undefined && !(before && after))
        this.skip(HELD.id, `${module} ${before ? to : from} has no usable ModuleTemplate`);
      if (after) await this.#tryUpgrade(before, { ...after, write, path });
      else this.skip(MISMATCH.id, `${module} ${to} has no usable ModuleTemplate`);
    }
  }

  skip(id: string, reason: string): void {
    if (this.#isFirst(id, reason)) this.result.skipped.push({ id, reason });
  }

  // The contract invalid-template reports an unusable one.
  async #versionOf(
    template: ModuleTemplate | undefined,
    when: 'earlier' | 'later',
  ): Promise<Version | undefined> {
    if (!template || templateErrors(template, this.#settings.allowHttp).length > 0) return undefined;
    const meta = await this.#changes[when].releaseMeta(template.spec?.moduleName ?? '');
    const component = meta?.spec?.ocmComponentName || undefined;
    return { template, release: { ...releaseOfTemplate(template), component } };
  }

  /** Where this run lacks a flag that it needs to fetch the manifest, the result is a text that says so. */
  readonly #fetch = memoize(
    async (release: Release): Promise<Known<Objects> | string> =>
      (await missingFlagHint(release, this.#settings, this.#changes.hasCluster)) ??
      attempt(async () => {
        const { objects, images } = await fetchManifest(release, this.#settings);
        return localiseImages(objects, images);
      }),
    { key: (release) => `${sourceKey(release)} ${release.pin}` },
  );

  #isFirst(...what: unknown[]): boolean {
    return this.#done.size < this.#done.add(JSON.stringify(what)).size;
  }

  #report({ write, path }: Place, id: string, message: string, remedy: string): void {
    this.result.findings.push({ ...placeIn(write, path), id, severity: 'deny', message, remedy });
  }

  async #objectsOf({ template, release }: Version, id: string): Promise<Known<Objects> | undefined> {
    const fetched = await this.#fetch(release);
    if (typeof fetched !== 'string') return fetched;
    this.skip(id, `the manifest of ${template.metadata.name} is ${fetched}`);
    return undefined;
  }

  async #judge(candidate: Candidate, fetched: Known<Objects>): Promise<void> {
    const { template } = candidate;
    const subject = `ModuleTemplate ${template.metadata.name}`;
    if (!fetched.known)
      return this.#report(candidate, UNUSABLE.id, `${subject}: ${sentence(fetched.reason)}`, '');
    const errors = [...(await validateManifest(fetched.value)), defaultCrMisfit(template, fetched.value)];
    for (const error of errors)
      if (error) this.#report(candidate, UNUSABLE.id, `${subject}: ${error.message}`, error.remedy);
    const doubt = unshippedManager(template, fetched.value);
    if (doubt) this.result.notes.push(`${subject}: ${doubt}`);
  }

  async #tryUpgrade(before: Version | undefined, after: Candidate): Promise<void> {
    const { name } = after.template.metadata;
    const next = await this.#objectsOf(after, UNUSABLE.id);
    if (next && this.#isFirst(name)) await this.#judge(after, next);

    if (!this.#changes.hasCluster && (await this.#changes.later.kymas()).length === 0)
      this.skip(MISMATCH.id, SKIP_REASONS.kyma);
    for (const patches of await patchesFor(after.template, this.#changes)) {
      if ((patches.later ?? patches.ignore) && !next?.known)
        this.skip(MISMATCH.id, `the manifest of ${name} is not at hand`);
      const patched = next?.known ? await this.#patched(next.value, patches, after) : undefined;
      if (before && this.#isFirst(before.template.metadata.name, name, patches))
        await this.#compare(before, after, patches, patched);
    }
  }

  async #patched(
    objects: Objects,
    { later, ignore, kyma, path }: Patches,
    after: Candidate,
  ): Promise<Objects | undefined> {
    try {
      const { targetNamespace } = after.release;
      const patched = applyPatches(objects, later, targetNamespace);
      const { mismatch } = withIgnored(
        ignore ? await planOffline(patched, patched, targetNamespace) : [],
        ignore,
      );
      if (mismatch) throw mismatch;
      return patched;
    } catch (error) {
      if (!(error instanceof PatchMismatch)) throw error;
      // Where the change leaves the Kyma alone, the finding goes on the line that it does change.
      const write = this.#changes.writes.find(
        ({ change }) => sameKind(change.ref, KYMAS) && change.ref.name === kyma,
      );
      const { moduleName, version } = after.template.spec ?? {};
      const message = `for version ${version} of module "${moduleName}", ${error.fact}`;
      const place = write ? { write, path: [...path, error.list, error.index] } : after;
      if (this.#isFirst(kyma, message)) this.#report(place, MISMATCH.id, message, PATCH_REMEDY);
      return undefined;
    }
  }

  async #compare(before: Version, after: Candidate, patches: Patches, next?: Objects): Promise<void> {
    if (!next) return this.skip(HELD.id, `the manifest of ${after.template.metadata.name} is not at hand`);
    const fetched = await this.#objectsOf(before, HELD.id);
    const old = fetched?.known
      ? await attempt(async () =>
          applyPatches(fetched.value, patches.earlier, before.release.targetNamespace),
        )
      : fetched;
    // The change may be the one that moves off a dead link, or mends a patch.
    if (!old?.known) return old && this.skip(HELD.id, `${before.template.metadata.name}: ${old.reason}`);
    if (sameJson(old.value, next)) return;

    const upgrade = `the upgrade of module "${after.template.spec?.moduleName}" from ${before.release.version} to ${after.release.version}`;
    const { findings } = await compareManifests(old.value, next, {
      ...after.release,
      oldTargetNamespace: before.release.targetNamespace,
      ignore: patches.ignore,
    });
    const denials = findings.filter(({ id, severity }) => severity === 'deny' && id !== 'invalid-object');
    for (const { message, remedy } of denials)
      this.#report(after, HELD.id, `${upgrade} would be held: ${message}`, remedy);
    const warnings = findings.filter(({ severity }) => severity === 'warn');
    const summary = `${upgrade} has ${counted(warnings.length, 'warning')}, which modwarden diff lists.`;
    if (warnings[0]) this.result.notes.push(`${summary} ${warnings[0].message}`);
  }
}

export const FETCH_RULES = [UNUSABLE, HELD, MISMATCH];

export function upgradeDryRun(settings: FetchSettings): Inspector {
  return {
    rules: FETCH_RULES,
    async inspect(changes) {
      const dryRun = new UpgradeDryRun(changes, settings);
      if (!changes.hasEarlier) dryRun.skip(HELD.id, SKIP_REASONS.base);
      const isTemplate = ({ change }: Write): boolean => sameKind(change.ref, MODULE_TEMPLATES);
      // Templates first, so that a bad link is reported where it is written.
      for (const write of changes.writes.toSorted((a, b) => Number(isTemplate(b)) - Number(isTemplate(a)))) {
        await (isTemplate(write) ? dryRun.template(write) : dryRun.moves(write)).catch((error: unknown) => {
          if (!(error instanceof MissingState)) throw error;
          for (const { id } of FETCH_RULES) dryRun.skip(id, error.message);
        });
      }
      return dryRun.result;
    },
  };
}
