import type { Command } from 'commander';
import { runProgram } from './program.ts';

const COMMANDS: Record<string, () => Promise<Command>> = {
  scan: async () => (await import('./commands/scan.ts')).scanCommand(),
  serve: async () => (await import('./commands/serve.ts')).serveCommand(),
  manifests: async () => (await import('./commands/manifests.ts')).manifestsCommand(),
  uninstall: async () => (await import('./commands/uninstall.ts')).uninstallCommand(),
  sandbox: async () => (await import('./commands/sandbox.ts')).sandboxCommand(),
  check: async () => (await import('./commands/check.ts')).checkCommand(),
  diff: async () => (await import('./commands/diff.ts')).diffCommand(),
  status: async () => (await import('./commands/status.ts')).statusCommand(),
  list: async () => (await import('./commands/list.ts')).listCommand(),
  history: async () => (await import('./commands/history.ts')).historyCommand(),
  plan: async () => (await import('./commands/plan.ts')).planCommand(),
  publish: async () => (await import('./commands/publish.ts')).publishCommand(),
  adopt: async () => (await import('./commands/adopt.ts')).adoptCommand(),
  enable: async () => (await import('./commands/enable.ts')).enableCommand(),
  disable: async () => (await import('./commands/disable.ts')).disableCommand(),
  rollout: async () => (await import('./commands/rollout.ts')).rolloutCommand(),
  migrate: async () => (await import('./commands/migrate.ts')).migrateCommand(),
  'keep-crds': async () => (await import('./commands/keep-crds.ts')).keepCrdsCommand(),
  slo: async () => (await import('./commands/slo.ts')).sloCommand(),
  guard: async () => (await import('./commands/guard.ts')).guardCommand(),
};

// Only the command that was named is loaded, so that it starts quickly.
const named = Object.entries(COMMANDS).filter(([name]) => name === process.argv[2]);
await runProgram(
  await Promise.all((named.length > 0 ? named : Object.entries(COMMANDS)).map(([, load]) => load())),
);
