// Asks one Prometheus, or a system with its API, for the series of the SLOs.
import type { XStatic as Static } from 'typebox/schema';
import { checker } from '../../api/validation/validate.ts';
import type { DatasourceClient } from '../rulers/datasource-client.ts';
import {
  objectivesIn,
  queriesFor,
  type Readings,
  type Sample,
  type Scope,
  type SloReport,
} from './decide/report.ts';

const text = { type: 'string' } as const;
const sample = {
  type: 'object',
  required: ['metric', 'value'],
  properties: { metric: { type: 'object', additionalProperties: text }, value: { type: 'array', items: {} } },
} as const;
const answerSchema = {
  type: 'object',
  required: ['status', 'data'],
  properties: {
    status: { const: 'success' },
    warnings: { type: 'array', items: text },
    data: { type: 'object', required: ['result'], properties: { result: { type: 'array', items: sample } } },
  },
} as const;
const checkAnswer = checker(answerSchema);

function answerIn(body: Buffer): Static<typeof answerSchema> | undefined {
  try {
    const answer: unknown = JSON.parse(body.toString());
    return checkAnswer(answer) === undefined ? (answer as Static<typeof answerSchema>) : undefined;
  } catch {
    return undefined;
  }
}

/** `path` is that of the query API. */
export async function readObjectives(ask: DatasourceClient, path: string, scope: Scope): Promise<SloReport> {
  // Thanos answers with part of the data when a store is down, and says so only here.
  const warnings = new Set<string>();
  const run = async (query: string): Promise<Sample[]> => {
    let answer: ReturnType<typeof answerIn>;
    await ask({
      path: `${path}?${new URLSearchParams({ query }).toString()}`,
      action: 'run a query',
      accepts: ({ status, body }) => status === 200 && (answer = answerIn(body)) !== undefined,
    });
    for (const warning of answer?.warnings ?? []) warnings.add(`The answer may be incomplete: ${warning}`);
    return (answer?.data.result ?? [])
      .map(({ metric, value }) => ({ labels: metric, value: Number(value[1]) }))
      .filter(({ value }) => Number.isFinite(value));
  };
  const readings = Object.entries(queriesFor(scope)).map(async ([name, query]) => [name, await run(query)]);
  const objectives = objectivesIn(Object.fromEntries(await Promise.all(readings)) as Readings);
  return { objectives, problems: [...warnings] };
}
