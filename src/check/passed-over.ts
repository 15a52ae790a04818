// The files of a repository that are not for the API server as they stand. They are noted, and not read.
import { basename, dirname, join } from 'node:path';
import { GROUP, MONITORS_GROUP } from '../api/names.ts';
import { OWN_KINDS } from '../api/own-kinds.ts';
import { counted, firstFew } from '../text/wording.ts';
import { decodeText } from '../yaml/read.ts';
import type { InputFile } from './files.ts';

export interface SortedFiles {
  read: InputFile[];
  /** Helm has yet to render these. */
  templates: InputFile[];
  others: InputFile[];
}

// One of our objects that lacks its apiVersion or its kind must be reported, and not passed over.
const OF_OURS = new RegExp(
  String.raw`\bkind\W+(${OWN_KINDS.map(({ resource }) => resource.kind).join('|')})\b|\bapiVersion\W+(${GROUP}|${MONITORS_GROUP}|openslo)`,
  'i',
);

/** By its name, since it need not have an apiVersion and a kind. */
export function isKustomization(name: string): boolean {
  return /^kustomization\.ya?ml$/.test(basename(name));
}

function isInTemplates(name: string, charts: ReadonlySet<string>): boolean {
  const folder = dirname(name);
  if (folder === name) return false;
  return (
    (basename(folder) === 'templates' && charts.has(join(dirname(folder), 'Chart.yaml'))) ||
    isInTemplates(folder, charts)
  );
}

function sortOf({ name, bytes, isFound }: InputFile, charts: ReadonlySet<string>): keyof SortedFiles {
  if (!isFound || isKustomization(name)) return 'read';
  try {
    const text = decodeText(bytes);
    if (text.includes('{{') && isInTemplates(name, charts)) return 'templates';
    return (/\bapiVersion\b/.test(text) && /\bkind\b/.test(text)) || OF_OURS.test(text) ? 'read' : 'others';
  } catch {
    // Nobody can tell what it holds. Reading it says what is wrong.
    return 'read';
  }
}

export function sortFiles(files: readonly InputFile[]): SortedFiles {
  const charts = new Set(files.map(({ name }) => name).filter((name) => basename(name) === 'Chart.yaml'));
  const sorted: SortedFiles = { read: [], templates: [], others: [] };
  for (const file of files) sorted[sortOf(file, charts)].push(file);
  return sorted;
}

export function passedOverNotes({ templates, others }: Omit<SortedFiles, 'read'>): string[] {
  const note = (files: readonly InputFile[], what: string, advice: string = ''): string[] =>
    files.length === 0 ? [] : [`passed over ${what}: ${firstFew(files.map(({ name }) => name))}.${advice}`];
  return [
    ...note(
      templates,
      counted(templates.length, 'Helm template'),
      ' To judge what they make, render them with helm template.',
    ),
    ...note(others, `${counted(others.length, 'file')} with no Kubernetes object`),
  ];
}
