import { flag, integer, keyedBy, labelSelector, list, object, shape, text } from './parts.ts';

const stage = object('Some runtimes that get a version together.', ['name'], {
  name: text('Its name, for status and for approvals.'),
  selector: {
    ...labelSelector,
    description: "The control plane's Kymas that belong to it. Without it, all that no earlier stage has.",
  },
  soak: text('How long it must have been Ready at a version before the next stage gets that, such as 30m.'),
  maxConcurrent: {
    description: 'How many of its runtimes upgrade at once, such as 3 or 10%. By default, all.',
    'x-kubernetes-int-or-string': true,
  },
  approval: flag('True makes it wait for modwarden rollout approve, for each version.'),
});

export const rollout = shape(
  'Only in a control plane: takes each new version through the runtimes in stages.',
  {
    stages: {
      ...list('In order. A Kyma belongs to the first that matches, and the rest form a last stage.', stage),
      maxItems: 50,
      'x-kubernetes-list-type': 'atomic',
    },
    maxFailures: integer('How many runtimes may fail at a version before it is halted. By default, 0.'),
    progressDeadline: text(
      'How long a runtime may take to be Ready before it counts as failed. By default, 10m.',
    ),
    paused: flag('True keeps every runtime that has not begun from beginning.'),
  },
);

export const rolloutRecords = {
  ...list(
    'Only in a control plane: how far it is in the rollout of each module that has one. Other runtimes go by this.',
    object('One module.', ['module', 'target', 'phase'], {
      module: text('The module.'),
      target: text('The version that the catalogue offers it. The rest is about that version.'),
      phase: {
        ...text('Skipped: it cannot take the version just now, and holds nobody up.'),
        enum: ['Waiting', 'Upgrading', 'Ready', 'Failed', 'Skipped'],
      },
      since: {
        ...text('When it entered that phase. A Ready one has none while nobody watches its health.'),
        format: 'date-time',
      },
      awaitsWindow: flag('True where it is skipped only until its maintenance window opens.'),
      stuckOn: text('A higher version that it has, which is no longer offered to it and never became Ready.'),
      previous: text('The last other version that was Ready.'),
      message: text('Why it has failed, is skipped, or is not Ready yet.'),
    }),
  ),
  ...keyedBy('module'),
} as const;
