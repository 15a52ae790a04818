// OpenSLO v1 as Kubernetes objects. They take whatever osko's CRDs take, so the contracts judge the values.
import { conditions, flag, freeForm, list, observedGeneration, shape, text } from './parts.ts';

/** A CRD has no type for a number or a string, and osko writes the one where OpenSLO writes the other. */
function numeric(description: string): { description: string } {
  const untyped = { 'x-kubernetes-preserve-unknown-fields': true };
  return { ...untyped, description };
}

const description = { ...text('For people.'), maxLength: 1050 };
const op = { ...text('How the value is compared.'), enum: ['lte', 'gte', 'lt', 'gt'] } as const;
const metadata = {
  ...freeForm,
  ...shape('Of this, only the name is read.', { name: text('Its name in labels.') }),
} as const;
const kind = text('Its kind, which goes without saying.');
const status = shape('What was last seen.', { observedGeneration, conditions });
const noStatus = shape('It has none of its own.', {});

function metric(purpose: string): typeof metricShape {
  return { ...metricShape, description: purpose };
}

const metricShape = shape('', {
  metricSource: shape('Where it comes from.', {
    metricSourceRef: text(
      "The name of a Datasource. The SLO's annotation osko.dev/datasourceRef comes first.",
    ),
    type: text('Prometheus, Mimir, Cortex, Thanos or VictoriaMetrics.'),
    spec: {
      ...freeForm,
      ...shape('What to ask it.', {
        query: text('PromQL, which may hold {{.window}}.'),
        histogram: {
          ...text(
            "In a thresholdMetric: the query selects a histogram, whose observations are compared with each objective's value.",
          ),
          enum: ['classic', 'native'],
        },
      }),
    },
  }),
});

const sliSpec = shape('What is measured: a ratio, or a value against a threshold.', {
  description,
  thresholdMetric: metric("A value that is compared with each objective's."),
  ratioMetric: shape('Good and total, bad and total, or raw.', {
    counter: flag('False for values that go up and down. Left out, they are counters.'),
    good: metric('The good events.'),
    bad: metric('The bad events.'),
    total: metric('All events.'),
    raw: metric('A ratio that is already worked out.'),
    rawType: { ...text('What raw is the ratio of.'), enum: ['success', 'failure'] },
  }),
});

const conditionSpec = shape('When to alert.', {
  description,
  severity: text("The alert's severity label."),
  condition: shape('The burn rate that is a breach.', {
    kind: { ...text('What is compared.'), enum: ['burnrate', 'Burnrate'] },
    op,
    threshold: numeric('The burn rate. At 1, the budget lasts just as long as the period.'),
    lookbackWindow: text('The window of the burn rate, such as 1h.'),
    alertAfter: text('How long the breach must last.'),
  }),
});

const targetSpec = shape('Where alerts go.', {
  description,
  target: text("A webhook's URL, or a word such as slack."),
  receiver: { ...freeForm, description: 'A receiver of an AlertmanagerConfig, without its name.' },
});

const policySpec = shape('An alert, and where it goes.', {
  description,
  alertWhenBreaching: flag('Alert while the condition holds.'),
  alertWhenNoData: flag('Alert while there is no burn rate.'),
  alertWhenResolved: flag('Tell the targets when an alert ends.'),
  conditions: {
    ...list(
      'The one condition.',
      shape('', {
        conditionRef: text('The name of an AlertCondition.'),
        kind,
        metadata,
        spec: conditionSpec,
      }),
    ),
    maxItems: 1,
  },
  notificationTargets: list(
    'Where the alerts go.',
    shape('', {
      targetRef: text('The name of an AlertNotificationTarget.'),
      kind,
      metadata,
      spec: targetSpec,
    }),
  ),
});

const indicator = {
  indicator: shape('An SLI, in place.', { metadata, spec: sliSpec }),
  indicatorRef: text('The name of an SLI.'),
};

const objective = shape('', {
  displayName: text('Its label, where there are several.'),
  target: numeric('The share that should be good, from 0 to below 1.'),
  targetPercent: numeric('The same in percent.'),
  op,
  value: numeric('What a thresholdMetric is compared with.'),
  timeSliceTarget: numeric('The share of good events that makes a slice good.'),
  timeSliceWindow: numeric('The length of a slice, such as 1m. A number means minutes.'),
  compositeWeight: numeric('Composite SLOs are not supported.'),
  ...indicator,
});

const timeWindow = shape('', {
  duration: text('Its length, such as 28d or 4w.'),
  isRolling: flag('It must not be false.'),
  calendar: shape('Calendar windows are not supported.', {
    startTime: text('Its start.'),
    timeZone: text('Its zone.'),
  }),
});

const sourceTenants = list('The tenants whose series the rules read. Only Mimir has this.', {
  type: 'string',
});

const placement = {
  ...shape('', {
    type: text('mimir or cortex.'),
    address: text('Its URL.'),
    tenant: text('The tenant that holds the groups.'),
    sourceTenants,
    secret: text('The Secret that it was last reached with.'),
  }),
  required: ['type', 'address'],
} as const;

export const sloSchema = shape('An objective, from which Prometheus rules are made.', {
  spec: shape('What is promised.', {
    description,
    service: text('The value of the label service.'),
    ...indicator,
    timeWindow: { ...list('The period of the budget; 28d by default.', timeWindow), maxItems: 1 },
    budgetingMethod: {
      ...text('What is counted: events, by default, or slices of time.'),
      enum: ['Occurrences', 'Timeslices', 'RatioTimeslices'],
    },
    objectives: list('The targets.', objective),
    alertPolicies: list(
      'Custom alerts.',
      shape('', { alertPolicyRef: text('The name of an AlertPolicy.'), kind, metadata, spec: policySpec }),
    ),
  }),
  status: shape('Whether its rules are in force.', {
    ...status.properties,
    ready: text('The status of the Ready condition, where osko has it.'),
    currentSLO: text('Accepted for compatibility with osko; Modwarden does not write it.'),
    lastEvaluationTime: text('Accepted for compatibility with osko; Modwarden does not write it.'),
    ruler: shape('What was sent to Mimir or Cortex.', {
      placed: list(
        'Every ruler that may hold its groups, the current one last. Each is recorded before it is written to.',
        placement,
      ),
      synced: text('A hash of what the current one was last seen to hold.'),
      problem: text('Why the last attempt failed.'),
    }),
  }),
});

export const datasourceSchema = shape('A system that answers PromQL.', {
  spec: shape('Where it is.', {
    description,
    type: text(
      'prometheus, mimir, cortex, thanos or victoriametrics. The rulers of mimir and cortex are sent the rules.',
    ),
    connectionDetails: shape('How to reach it.', {
      address: text('Its URL, without /prometheus.'),
      targetTenant: text('Sent as X-Scope-OrgID.'),
      sourceTenants,
      secretRef: {
        ...shape('A Secret in this namespace with credentials, a ca.crt, or both.', {
          name: text('Its name.'),
        }),
        required: ['name'],
      },
      syncPrometheusRules: flag('Accepted for compatibility with osko; neither reads it.'),
    }),
  }),
  status,
});

export const sliSchema = shape('An indicator that SLOs share.', { spec: sliSpec, status: noStatus });
export const serviceSchema = shape('A name for a group of SLOs.', {
  spec: shape('What it is.', { description }),
  status: noStatus,
});
export const alertPolicySchema = shape('An alert that SLOs share.', { spec: policySpec, status: noStatus });
export const alertConditionSchema = shape('A condition that policies share.', {
  spec: conditionSpec,
  status: noStatus,
});
export const alertTargetSchema = shape('A receiver that policies share.', {
  spec: targetSpec,
  status: noStatus,
});
