import { readFile } from 'node:fs/promises';
import { Command, InvalidArgumentError, Option } from 'commander';
import { printableJson } from '../../base/json.ts';
import { parseBaseUrl } from '../../http/addresses/web-address.ts';
import { EgressClient } from '../../http/egress.ts';
import type { CommandSession } from '../../modules/reader.ts';
import { InputError, messageOf } from '../../problems/errors.ts';
import { datasourceClient } from '../../slo/rulers/datasource-client.ts';
import { statusLines } from '../../slo/status/decide/lines.ts';
import { inOrder, type Scope, type SloReport } from '../../slo/status/decide/report.ts';
import { statusFromCluster } from '../../slo/status/from-cluster.ts';
import { readObjectives } from '../../slo/status/query.ts';
import { painter } from '../../text/colour.ts';
import { inert } from '../../text/wording.ts';
import { withCluster } from '../connect.ts';
import { proxies } from '../environment.ts';
import { addConnectionOptions, formatOption, parseNamespace } from '../options.ts';
import { say, wantsColour } from '../output.ts';

interface Flags {
  namespace?: string;
  prometheus?: URL;
  tenant?: string;
  tokenFile?: string;
  allowHttp?: boolean;
  kubeconfig?: string;
  context?: string;
  output: 'text' | 'json';
}

function parseAddress(text: string): URL {
  try {
    return parseBaseUrl(text);
  } catch {
    throw new InvalidArgumentError(
      'Give a URL with no query and no password, such as http://localhost:9090.',
    );
  }
}

async function readToken(file: string): Promise<string> {
  const token = await readFile(file, 'utf8').catch((error: unknown) => {
    throw new InputError(`cannot read --token-file: ${messageOf(error)}`);
  });
  if (/^[!-~]+$/.test(token.trim())) return token.trim();
  throw new InputError(`${file} must hold one token, and nothing else.`);
}

async function fromPrometheus(
  egress: EgressClient,
  url: URL,
  flags: Flags,
  scope: Scope,
): Promise<SloReport> {
  const login = flags.tokenFile === undefined ? {} : { token: await readToken(flags.tokenFile) };
  const endpoint = { type: 'prometheus', address: url.href, tenant: flags.tenant };
  const hint = 'Check --prometheus. For Mimir and Cortex it ends in /prometheus.';
  const report = await readObjectives(
    datasourceClient(egress, endpoint, login, { lane: 'healthy', hint }),
    'api/v1/query',
    scope,
  );
  if (report.objectives.length > 0) return report;
  const which = `${scope.name ? `the SLO "${scope.name}"` : 'any SLO'}${scope.namespace ? ` in ${scope.namespace}` : ''}`;
  return {
    ...report,
    problems: [
      ...report.problems,
      `${url.href} has no series of ${which}. Check that it has loaded the rules.`,
    ],
  };
}

async function read(flags: Flags, scope: Scope): Promise<SloReport> {
  const { prometheus, tenant, tokenFile, allowHttp = false } = flags;
  if (!prometheus && (tenant ?? tokenFile) !== undefined)
    throw new InputError('--tenant and --token-file go with --prometheus. A Datasource has its own.');
  const egress = new EgressClient({ allowHttp: true, proxies: proxies() });
  try {
    if (prometheus) return await fromPrometheus(egress, prometheus, flags, scope);
    const work = ({ cluster: { client }, choice }: CommandSession): Promise<SloReport> =>
      statusFromCluster({ client, egress, choice, allowHttp }, scope);
    return await withCluster({ ...flags, namespace: flags.namespace ?? '' }, work, 'optional');
  } finally {
    egress.close();
  }
}

async function status(name: string | undefined, flags: Flags): Promise<void> {
  const report = await read(flags, { namespace: flags.namespace, name });
  const [objectives, { problems }] = [inOrder(report.objectives), report];
  if (flags.output === 'json') process.stdout.write(printableJson({ objectives, problems }));
  else if (objectives.length > 0)
    process.stdout.write(`${statusLines(objectives, painter(wantsColour())).join('\n')}\n`);
  else if (problems.length === 0) say(`There is no SLO${flags.namespace ? ` in ${flags.namespace}` : ''}.`);
  for (const problem of problems) say(inert(problem));
  process.exitCode = Number(problems.length > 0);
}

const HELP = `
It exits 1 where it cannot ask a server, or an SLO's rules are not in force. The numbers do not change the exit code.

Examples:
  modwarden slo status -n shop
  modwarden slo status checkout --prometheus http://localhost:9090`;

export function sloStatusCommand(): Command {
  const prometheus = new Option(
    '--prometheus <url>',
    'ask this server for every SLO that it has, and read no cluster',
  );
  const command = new Command('status')
    .description("show each objective's target, SLI, remaining error budget, burn rate and firing alerts")
    .argument('[slo]', 'only the SLOs of this name')
    .option('-n, --namespace <name>', 'only this namespace (default: all)', parseNamespace)
    .addOption(prometheus.argParser(parseAddress).conflicts(['kubeconfig', 'context', 'allowHttp']))
    .option('--tenant <name>', 'with --prometheus: sent as X-Scope-OrgID')
    .option('--token-file <file>', 'with --prometheus: a bearer token')
    .option('--allow-http', "send a Datasource's credentials over plain HTTP too")
    .addOption(formatOption());
  return addConnectionOptions(command).addHelpText('after', HELP).action(status);
}
