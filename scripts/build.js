// Builds dist/. It is JavaScript because it runs before anything is compiled.
import { rmSync } from 'node:fs';
import { build } from 'esbuild';

rmSync('dist', { recursive: true, force: true });

// Node spends more time finding a hundred small modules than `check` spends judging a file, so they are joined.
// Packages stay outside, where npm can update them.
await build({
  entryPoints: {
    'src/cli/main': 'src/cli/main.ts',
    'src/manager/guard': 'src/manager/guard.ts',
    // Threads are looked for beside the code that starts them.
    'parts/crd-fit-worker': 'src/apply/crd-fit-worker.ts',
    'parts/parse-worker': 'src/sources/parse-worker.ts',
  },
  outdir: 'dist',
  chunkNames: 'parts/[name]-[hash]',
  bundle: true,
  splitting: true,
  packages: 'external',
  platform: 'node',
  format: 'esm',
  target: 'node20.19',
  // For NODE_OPTIONS=--enable-source-maps.
  sourcemap: true,
});
