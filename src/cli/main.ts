#!/usr/bin/env node
await(process.argv[2] === 'check' ? import('./only-check.ts') : import('./all-commands.ts'));
