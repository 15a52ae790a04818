// kubectl and promtool are the reference for some tests. They are slow, and give the same result for the same input.
// So digests of each input and result are recorded, and a program runs whenever either differs from the record.
// `make record` runs them for every input, and writes the record again.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { digestOf } from '../../src/base/hash.ts';
import { isRecord } from '../../src/base/json.ts';

const FILE = new URL('recorded.json', import.meta.url);

const read = () => JSON.parse(readFileSync(FILE, 'utf8'));

const sortKeys = (_key, value) =>
  isRecord(value)
    ? Object.fromEntries(Object.entries(value).toSorted(([a], [b]) => (a < b ? -1 : 1)))
    : value;

/** Runs `check`, unless it is on record as having passed for exactly these facts. */
export async function checkUnlessRecorded(name, facts, check) {
  const digest = digestOf(JSON.stringify(facts, sortKeys));

  const isRecording = process.env.RECORD === 'true';
  if (!isRecording && read()[digest]) return;
  await check();
  if (isRecording) writeFileSync(FILE, `${JSON.stringify({ ...read(), [digest]: name }, null, 2)}\n`);
}

/** Both results are objects by key. */
export function assertSameAsKubectl(name, input, ours, askKubectl) {
  return checkUnlessRecorded(`kubectl ${name}`, [input, ours], async () => {
    const theirs = await askKubectl();
    assert.deepEqual(Object.keys(ours).toSorted(), Object.keys(theirs).toSorted());
    for (const key of Object.keys(theirs)) assert.deepEqual(ours[key], theirs[key], key);
  });
}
