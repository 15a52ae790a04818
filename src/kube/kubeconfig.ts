import type { RequestOptions } from 'node:https';

export interface Credentials {
  server: string;
  proxy?: string;
  tls: Pick<RequestOptions, 'ca' | 'cert' | 'key' | 'servername' | 'rejectUnauthorized'>;
  headers: Record<string, string>;
}
