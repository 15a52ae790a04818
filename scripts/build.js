// Builds dist/. It is JavaScript because it runs before anything is compiled.
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

// Node spends more time finding a few hundred small modules than `check` spends judging a file, so the source is joined
// with the packages that `check` and `serve` load. They stay among the dependencies, where scanners look for them.
const JOINED = new Set([
  'ajv',
  'commander',
  'diff',
  'fastest-levenshtein',
  'js-yaml',
  'lossless-json',
  'node-forge',
  'p-limit',
  'prom-client',
  'raw-body',
  're2js',
  'semver',
  'undici',
]);

const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

rmSync('dist', { recursive: true, force: true });

const common = {
  outdir: 'dist',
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
  minifyWhitespace: true,
  metafile: true,
};

// `check` is built apart, since splitting it with the other commands gives sixty files to load.
const checkApart = {
  name: 'check-apart',
  setup: (bundler) =>
    bundler.onResolve({ filter: /only-check\.ts$/ }, () => ({
      path: '../../parts/only-check.js',
      external: true,
    })),
};

const builds = await Promise.all([
  build({
    ...common,
    entryPoints: {
      'src/cli/main': 'src/cli/main.ts',
      'src/manager/guard': 'src/manager/guard.ts',
      // Threads are looked for beside the code that starts them.
      'parts/crd-fit-worker': 'src/apply/crd-fit-worker.ts',
      'parts/modules-worker': 'src/server/modules-worker.ts',
      'parts/parse-worker': 'src/sources/parse-worker.ts',
    },
    chunkNames: 'parts/[name]-[hash]',
    plugins: [checkApart],
  }),
  build({
    ...common,
    entryPoints: { 'parts/only-check': 'src/cli/only-check.ts' },
    chunkNames: 'parts/check-[name]-[hash]',
  }),
]);

const folders = new Set(
  builds
    .flatMap(({ metafile }) => Object.keys(metafile.inputs))
    .flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []),
);
const notices = [...folders].toSorted().map((folder) => {
  const { name, version } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
  const licence = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
  if (!licence) throw new Error(`${name} has no licence file, so it cannot be joined.`);
  return `# ${name} ${version}\n\n${readFileSync(`${folder}/${licence}`, 'utf8')}`;
});
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', notices.join('\n'));
