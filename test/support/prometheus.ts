// A real Prometheus on loopback, which scrapes and evaluates once a second.
import assert from 'node:assert/strict';
import { reservePorts } from './ports.ts';
import { start } from './process.ts';

/** Stores the past of each series, as pairs of seconds ago and value, for a Prometheus that starts in `folder`. */
export async function backfill(folder, series) {
  const now = Math.floor(Date.now() / 1000);
  const lines = series.flatMap(([name, samples]) =>
    samples.map(([ago, value]) => `${name} ${value} ${now - ago}\n`),
  );
  folder.write('past.txt', `${lines.join('')}# EOF\n`);
  const args = ['tsdb', 'create-blocks-from', 'openmetrics', 'past.txt', 'data'];
  const { code, stderr } = await start('promtool', args, { cwd: folder.path }).ended;
  assert.equal(code, 0, stderr);
}

/** `jobs` has the metrics ports of each job. `ruleFiles` are in `folder`. */
export async function startPrometheus(folder, jobs, ruleFiles = []) {
  const config = {
    global: { scrape_interval: '1s', evaluation_interval: '1s' },
    rule_files: ruleFiles,
    scrape_configs: Object.entries(jobs).map(([name, ports]) => ({
      job_name: name,
      static_configs: [{ targets: ports.map((port) => `127.0.0.1:${port}`) }],
    })),
  };
  folder.write('config.json', JSON.stringify(config));
  const address = `127.0.0.1:${(await reservePorts(1))[0]}`;
  const flags = ['--config.file=config.json', '--storage.tsdb.path=data', `--web.listen-address=${address}`];
  const running = start('prometheus', flags, { cwd: folder.path });

  async function ask(path, parameters = {}) {
    const response = await fetch(`http://${address}/api/v1/${path}?${new URLSearchParams(parameters)}`);
    const { error, data } = await response.json();
    assert.equal(error, undefined, `${JSON.stringify(parameters)}: ${error}`);
    return data;
  }
  return {
    url: `http://${address}`,
    ask,
    values: async (query) => (await ask('query', { query })).result.map(({ value }) => Number(value[1])),
    stop: () => running.stop('SIGKILL'),
  };
}
