// `check` on a catalogue, beside conftest. Each module is a file of nine templates and its channels.
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { writeYaml } from '../../src/yaml/write.ts';
import { releaseMeta, sampleModule, template } from '../support/objects.ts';
import { modwarden, start } from '../support/process.ts';
import { inTurns, median, ratioOf } from './compare.ts';
import { printTable, timed } from './measure.ts';
import { installFromConda } from './peers/install.ts';

const POLICY = fileURLToPath(new URL('peers/catalogue.rego', import.meta.url));

/** One channel points at no template, and both must find just that. */
function writeCatalogue(folder, documents) {
  for (let index = 0; index < documents / 10; index++) {
    const { name, spec } = sampleModule();
    const templates = Array.from({ length: 9 }, (_, minor) =>
      template(name, `1.${minor}.0`, `https://example.com/${name}/${minor}.yaml`, spec()),
    );
    writeFileSync(
      join(folder, `${name}.yaml`),
      writeYaml([
        ...templates,
        releaseMeta(name, { regular: '1.0.0', fast: index === 0 ? '2.0.0' : '1.8.0' }),
      ]),
    );
  }
}

const timing = (run) => () =>
  timed(async () => {
    const { stdout, stderr } = await run().ended;
    assert.deepEqual(
      stdout.match(/missing-template[\]:] .*2\.0\.0|invalid-template[\]:] /g)?.length,
      1,
      stdout + stderr,
    );
  });

export default async function check() {
  const conftest = installFromConda('conftest', 'conftest=0.68');
  const rows = [];
  for (const documents of [10, 1000, 10_000]) {
    const folder = mkdtempSync(join(tmpdir(), 'modwarden-bench-'));
    try {
      writeCatalogue(folder, documents);
      const { ours, theirs } = await inTurns(documents > 1000 ? 5 : 15, {
        ours: timing(() => modwarden(['check', folder])),
        theirs: timing(() =>
          start(conftest, ['test', '--combine', '--no-color', '--policy', POLICY, folder]),
        ),
      });
      rows.push({
        Documents: documents,
        '`check`, s': median(ours),
        'conftest, s': median(theirs),
        'Times as fast': ratioOf(theirs, ours),
      });
    } finally {
      rmSync(folder, { recursive: true });
    }
  }
  printTable(rows);
}
