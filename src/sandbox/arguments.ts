// The command lines of the control plane. Everything listens only on loopback.
import { join } from 'node:path';

export interface Layout {
  directory: string;
  etcdPort: number;
  peerPort: number;
  apiPort: number;
}

export const FILES = {
  kubeconfig: 'kubeconfig',
  tokens: 'tokens.csv',
  signingKey: 'service-account.key',
  // The API server makes this certificate itself, with its CA appended.
  caBundle: 'certs/apiserver.crt',
} as const;

export function etcdArguments({ directory, etcdPort, peerPort }: Layout): string[] {
  const [client, peer] = [etcdPort, peerPort].map((port) => `http://127.0.0.1:${port}`);
  return [
    `--data-dir=${join(directory, 'etcd')}`,
    `--listen-client-urls=${client}`,
    `--advertise-client-urls=${client}`,
    `--listen-peer-urls=${peer}`,
    `--initial-advertise-peer-urls=${peer}`,
    `--initial-cluster=default=${peer}`,
    '--unsafe-no-fsync',
  ];
}

export function apiServerArguments({ directory, etcdPort, apiPort }: Layout): string[] {
  return [
    `--etcd-servers=http://127.0.0.1:${etcdPort}`,
    '--bind-address=127.0.0.1',
    '--advertise-address=127.0.0.1',
    `--secure-port=${apiPort}`,
    `--cert-dir=${join(directory, 'certs')}`,
    '--endpoint-reconciler-type=none',
    // Real manifests ship webhooks and APIServices, whose Service addresses the API server dials.
    '--service-cluster-ip-range=127.77.0.0/16',
    '--authorization-mode=RBAC',
    `--token-auth-file=${join(directory, FILES.tokens)}`,
    '--service-account-issuer=https://kubernetes.default.svc',
    `--service-account-key-file=${join(directory, FILES.signingKey)}`,
    `--service-account-signing-key-file=${join(directory, FILES.signingKey)}`,
    '--allow-privileged=true',
  ];
}

export function controllerManagerArguments({ directory }: Layout): string[] {
  const controllers = [
    'garbage-collector-controller',
    'namespace-controller',
    'clusterrole-aggregation-controller',
    'serviceaccount-controller',
    'root-ca-certificate-publisher-controller',
    'persistentvolumeclaim-protection-controller',
    'persistentvolume-protection-controller',
    'resourcequota-controller',
  ];
  return [
    `--kubeconfig=${join(directory, FILES.kubeconfig)}`,
    '--leader-elect=false',
    '--secure-port=0',
    `--controllers=${controllers.join(',')}`,
  ];
}

interface Context {
  name: string;
  cluster: Record<string, string>;
  token: string;
  namespace: string;
}

/** The first context is the current one. */
export function kubeconfigOf(current: Context, ...others: Context[]): string {
  const all = [current, ...others];
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: all.map(({ name, cluster }) => ({ name, cluster })),
    users: all.map(({ name, token }) => ({ name, user: { token } })),
    contexts: all.map(({ name, namespace }) => ({ name, context: { cluster: name, user: name, namespace } })),
    'current-context': current.name,
  };
  return `${JSON.stringify(config, null, 2)}\n`;
}
