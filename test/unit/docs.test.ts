import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { LAYERS, PURE_FOLDERS } from '../../scripts/lint-layers.js';
import { checkAddress } from '../../src/http/addresses/hosts.ts';
import { checkText } from '../support/checking.ts';
import { modwarden, ROOT } from '../support/process.ts';

const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const PAGES = [
  'README.md',
  ...readdirSync(join(ROOT, 'docs'), { recursive: true })
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

function anchorsOf(page) {
  return [...read(page).matchAll(/^#+ (.*)$/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replaceAll(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

describe('the manual', () => {
  it("names a test that exists for each of Lifecycle Manager's scenarios", () => {
    const rows = [...read('test/cluster/klm-scenarios.md').matchAll(/^\| \d+ \| [^|]+ \| ([^|]+) \|/gm)];
    assert.ok(rows.length >= 27);
    for (const reference of rows.flatMap(([, tests]) => tests.split(/; (?=`)/))) {
      const [, file, words] = /^`([\w-]+)`: (.+)$/.exec(reference);
      const titles = read(`test/cluster/${file}.test.ts`)
        .split('\n')
        .filter((line) => /^\s*it\(/.test(line));
      assert.ok(
        titles.some((title) => title.includes(words)),
        reference,
      );
    }
  });

  it('has examples for the add-ons that pass check', async () => {
    const shown = ['docs/monitors.md', 'docs/slo.md'].flatMap((page) =>
      Array.from(read(page).matchAll(/^```yaml\n([^]*?)^```/gm), ([, text]) => text),
    );
    for (const text of [...shown, read('manifests/examples/monitors/monitors.yaml')]) {
      const { findings, objects } = await checkText(text);
      assert.deepEqual([findings, objects > 0], [[], true]);
    }
  });

  it('allows the host of its blobs wherever an example allows ghcr.io', () => {
    const sources = [
      ...PAGES,
      'manifests/values.yaml',
      'src/cli/commands/serve.ts',
      'src/cli/commands/manifests.ts',
    ];
    const lists = sources.flatMap(
      (path) => read(path).match(/(?<=--allowed-hosts[= ])[\w*.,-]*ghcr\.io[\w*.,-]*/g) ?? [],
    );
    assert.ok(lists.length >= 4);
    for (const list of lists)
      for (const host of ['ghcr.io', 'pkg-containers.githubusercontent.com'])
        checkAddress(new URL(`https://${host}/`), { allowedHosts: list.split(',') });
  });

  it('shows only commands and flags that exist', async () => {
    const helps = new Map();
    const shown = PAGES.flatMap((page) =>
      Array.from(
        read(page).matchAll(
          /(?<=^|[`|] ?)modwarden ([a-z][a-z-]*(?: helm|(?<=rollout|slo) [a-z]+)?)([^`|#\n]*)/gm,
        ),
      ),
    );
    assert.ok(shown.length > 40);
    for (const [line, command, rest] of shown) {
      if (!helps.has(command))
        helps.set(command, (await modwarden([...command.split(' '), '--help']).ended).stdout);
      assert.match(helps.get(command), new RegExp(`^Usage: modwarden ${command} `), line);
      for (const [flag] of rest.matchAll(/(?<= )--?[a-z][a-z-]*/g))
        assert.match(helps.get(command), new RegExp(` ${flag}[ ,]`), line);
    }
  });

  it('lists the layers and the pure folders that the linter has', () => {
    const rows = [
      ...read('docs/architecture.md').matchAll(/^\| `(src\/\w+|webhooks|certs)` \|.*\|(.*)\|$/gm),
    ];
    assert.deepEqual(
      rows.map(([, folder]) => folder),
      LAYERS,
    );
    const pure = rows.flatMap(([, folder, cell]) =>
      cell.trim() === 'All'
        ? [folder]
        : Array.from(cell.matchAll(/`(\w+)`/g), ([, name]) => `${folder}/${name}`),
    );
    assert.deepEqual(pure.toSorted(), PURE_FOLDERS.toSorted());
  });

  it('links only to files and headings that exist', () => {
    for (const page of PAGES) {
      for (const [link, path, anchor] of read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)) {
        const target = path ? join(dirname(page), path) : page;
        assert.ok(
          existsSync(join(ROOT, target)) && (!anchor || anchorsOf(target).includes(anchor)),
          `${page}: ${link}`,
        );
      }
    }
  });
});
