# Written by test/released/record.ts. Do not edit.
bin modwarden: {}
bin kubectl-modwarden: {}
modwarden/manager: {values: [guard], types: [Log, Guard, GuardOptions, WatchedKind]}
modwarden/package.json: {}
