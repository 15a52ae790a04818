import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readYaml } from '../../src/yaml/read.ts';
import { useFolder } from '../support/checking.ts';
import { needsProgram } from '../support/optional.ts';
import { ROOT, start } from '../support/process.ts';

const RULES = join(ROOT, 'manifests/examples/alerts/alerts.yaml');

// For each alert: a series, its values when all is well, and its values when not. One sample a minute.
const CASES = {
  ModwardenHasNoLeader: ['modwarden_leader', '1x90', '0x90'],
  ModwardenCannotJudge: ['modwarden_admission_reviews_total{outcome="error"}', '0x90', '0+1x90'],
  ModwardenAdmissionSlow: ['modwarden_admission_duration_seconds_bucket{le="2.5"}', '0+10x90', '0x90'],
  ModwardenCertificateExpiring: ['modwarden_certificate_expiry_timestamp_seconds', '9000000x90', '90000x90'],
  ModwardenModuleFailing: ['lifecycle_mgr_mandatory_module_state{state="Error"}', '0x90', '1x90'],
  ModwardenRemovalBlocked: ['modwarden_removal_blocked_seconds', '60x90', '90000x90'],
  ModwardenRolloutHalted: ['modwarden_rollout_state{state="Halted"}', '1x2 stale', '1x90'],
  ModwardenFallingBehind: ['modwarden_queue_depth', '0x90', '3x90'],
};
const ALWAYS = [
  ...['10', '+Inf'].map((le) => ({
    series: `modwarden_admission_duration_seconds_bucket{le="${le}"}`,
    values: '0+10x90',
  })),
  { series: 'lifecycle_mgr_mandatory_modules', values: '0x90' },
  // The leader of another component must not hide that the core has none.
  { series: 'modwarden_leader{job="protect"}', values: '1x90' },
];

describe('the example alerts', () => {
  const folder = useFolder();

  it('each fire for their own trouble alone, and none when all is well', async function () {
    needsProgram(this, 'promtool');
    const names = readYaml(readFileSync(RULES, 'utf8'))[0].value.groups[0].rules.map(({ alert }) => alert);
    assert.deepEqual(names, Object.keys(CASES));
    const tests = [undefined, ...names].map((troubled) => ({
      interval: '1m',
      input_series: [
        ...ALWAYS,
        ...Object.entries(CASES).map(([name, [series, well, ill]]) => ({
          series,
          values: name === troubled ? ill : well,
        })),
      ],
      promql_expr_test: [
        {
          expr: 'count by (alertname) (ALERTS{alertstate="firing"})',
          eval_time: '80m',
          exp_samples: troubled ? [{ labels: `{alertname="${troubled}"}`, value: 1 }] : [],
        },
      ],
    }));
    folder.write('tests.json', JSON.stringify({ rule_files: [RULES], tests }));
    const { code, stdout, stderr } = await start('promtool', [
      'test',
      'rules',
      join(folder.path, 'tests.json'),
    ]).ended;
    assert.equal(code, 0, stdout + stderr);
  });
});
