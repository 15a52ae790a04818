import { Command, Option } from 'commander';
import { DEFAULT_NAMESPACE } from '../../api/names.ts';
import { scanCluster } from '../../scan/observe.ts';
import { scanJson, scanText } from '../../scan/render.ts';
import { scanReport } from '../../scan/report.ts';
import { painter } from '../../text/colour.ts';
import { withCluster } from '../connect.ts';
import { addConnectionOptions, type ClusterFlags, parseDuration } from '../options.ts';
import { progress } from '../output.ts';
import { addReportOptions, printReport, type ReportFlags } from '../report.ts';

interface Flags extends Omit<ClusterFlags, 'namespace'>, ReportFlags {
  stuckAfter: number;
}

async function run(flags: Flags): Promise<void> {
  const onProgress = progress((done: number, kinds: number) => `listed ${done} of ${kinds} kinds`);
  const report = await withCluster(
    { ...flags, namespace: DEFAULT_NAMESPACE },
    async ({ cluster, choice }) =>
      scanReport(await scanCluster(cluster, { stuckAfterMs: flags.stuckAfter, onProgress }), choice),
    'optional',
  );
  printReport('scan', report, flags, {
    text: (_, { colour }) => scanText(report, painter(colour)),
    json: () => scanJson(report),
  });
}

const HELP = `
It needs only a kubeconfig, and writes nothing. Exits 0 with no finding, and 1 with one.

Examples:
  modwarden scan
  modwarden scan --context prod --output json`;

export function scanCommand(): Command {
  const stuckAfter = new Option(
    '--stuck-after <duration>',
    'how long a deletion may take before it is a finding',
  );
  const command = new Command('scan')
    .description("list a cluster's operators, and find what puts their data at risk")
    .addOption(stuckAfter.argParser(parseDuration).default(parseDuration('5m'), '5m'));
  return addConnectionOptions(addReportOptions(command, 'warn')).addHelpText('after', HELP).action(run);
}
