// Builds dist/. It is JavaScript because it runs before anything is compiled.
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

// Node spends more time finding a few hundred small modules than `check` spends judging a file, so the source is joined
// with the packages that `check` and `serve` load. They stay among the dependencies, where scanners look for them.
const JOINED = new Set([
  'ajv',
  'commander',
  'diff',
  'js-yaml',
  'lossless-json',
  'node-forge',
  'prom-client',
  'raw-body',
  'semver',
  'undici',
]);

const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

rmSync('dist', { recursive: true, force: true });

const { metafile } = await build({
  entryPoints: {
    'src/cli/main': 'src/cli/main.ts',
    'src/manager/guard': 'src/manager/guard.ts',
    // Threads are looked for beside the code that starts them.
    'parts/crd-fit-worker': 'src/apply/crd-fit-worker.ts',
    'parts/modules-worker': 'src/server/modules-worker.ts',
    'parts/parse-worker': 'src/sources/parse-worker.ts',
  },
  outdir: 'dist',
  chunkNames: 'parts/[name]-[hash]',
  bundle: true,
  splitting: true,
  external: Object.keys(dependencies).filter((name) => !JOINED.has(name)),
  // Some of those packages `require` Node's own modules.
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
  platform: 'node',
  format: 'esm',
  target: 'node20.19',
  // For NODE_OPTIONS=--enable-source-maps.
  sourcemap: true,
  metafile: true,
});

const folders = new Set(
  Object.keys(metafile.inputs).flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []),
);
const notices = [...folders].toSorted().map((folder) => {
  const { name, version } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
  const licence = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
  if (!licence) throw new Error(`${name} has no licence file, so it cannot be joined.`);
  return `# ${name} ${version}\n\n${readFileSync(`${folder}/${licence}`, 'utf8')}`;
});
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', notices.join('\n'));
