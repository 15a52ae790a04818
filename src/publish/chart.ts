// Renders a Helm chart with the user's own helm, as `helm install` would for that cluster.
import { existsSync } from 'node:fs';
import { mkdtemp, readdir, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { apiVersionOf, fieldAt } from '../api/object.ts';
import { checkWebLink, isLoopback } from '../http/addresses/web-address.ts';
import type { Cluster } from '../kube/cluster.ts';
import { InputError, messageOf } from '../problems/errors.ts';
import { readYaml } from '../yaml/read.ts';
import { runProgram } from './programs.ts';

/** As the user gave them: the texts of the values files, and the arguments of `--set`. */
export interface ChartValues {
  files: string[];
  set: string[];
}

export interface ChartRequest {
  chart: string;
  /** For a chart that is not on disk. Without it, the newest. */
  version?: string;
  release: string;
  namespace: string;
  values: ChartValues;
  /** The flags of `helm template` that describe the cluster. */
  capabilities: readonly string[];
  allowHttp: boolean;
}

export interface RenderedChart {
  name: string;
  version: string;
  /** Two, since only comparing them shows which values the chart makes up. */
  renderings: [Buffer, Buffer];
}

function helm(...args: string[]): Promise<Buffer> {
  return runProgram('helm', args, '--chart');
}

/** By itself, `helm template` knows `apps/v1` but not `apps/v1/Deployment`, and no CRD. */
export async function capabilitiesOf({ client, discovery }: Cluster): Promise<string[]> {
  const { gitVersion } = await client.getPath<{ gitVersion: string }>('/version');
  const { found } = await discovery.everything();
  const apis = new Set(
    found.flatMap((resource) => [apiVersionOf(resource), `${apiVersionOf(resource)}/${resource.kind}`]),
  );
  return [`--kube-version=${gitVersion}`, ...[...apis].map((api) => `--api-versions=${api}`)];
}

async function pull({ chart, version, allowHttp }: ChartRequest, folder: string): Promise<string> {
  const args = [
    'pull',
    `--destination=${folder}`,
    ...(version === undefined ? [] : [`--version=${version}`]),
  ];
  const url = URL.parse(chart);
  if (url?.protocol === 'http:') checkWebLink(url, allowHttp);
  // A reference to a registry has no way to say that the registry has no TLS.
  const mayBePlain = url?.protocol === 'oci:' && (allowHttp || isLoopback(url));
  await helm(...args, '--', chart).catch((error: unknown) =>
    mayBePlain && messageOf(error).includes('HTTP response to HTTPS client')
      ? helm(...args, '--plain-http', '--', chart)
      : Promise.reject(error),
  );
  const [archive = ''] = await readdir(folder);
  return join(folder, archive);
}

export async function renderChart(request: ChartRequest): Promise<RenderedChart> {
  const { release, namespace, values, capabilities } = request;
  // Only its owner can read it, and so the values.
  const folder = await mkdtemp(join(tmpdir(), 'modwarden-chart-'));
  try {
    if (/^[./]/.test(request.chart) && !existsSync(request.chart))
      throw new InputError(`cannot read ${request.chart}: there is no such chart. Check the path.`);
    const chart = existsSync(request.chart) ? request.chart : await pull(request, folder);
    const files = values.files.map((text, at) => ({ text, path: join(folder, `values-${at + 1}.yaml`) }));
    await Promise.all(files.map(({ path, text }) => writeFile(path, text)));
    const given = [
      ...files.map(({ path }) => `--values=${path}`),
      ...values.set.map((pair) => `--set=${pair}`),
    ];
    const render = (): Promise<Buffer> =>
      helm(
        'template',
        '--include-crds',
        `--namespace=${namespace}`,
        ...capabilities,
        ...given,
        '--',
        release,
        chart,
      );
    const [{ value: about } = { value: undefined }] = readYaml(
      (await helm('show', 'chart', '--', chart)).toString(),
    );
    const [name = '', version = ''] = ['name', 'version'].map((field) => String(fieldAt(about, [field])));
    return { name, version, renderings: [await render(), await render()] };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
