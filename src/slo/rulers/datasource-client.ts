// Requests to a Datasource, as its tenant and with its credentials.
import { STATUS_CODES } from 'node:http';
import { sha256 } from '../../base/hash.ts';
import { showLink } from '../../http/addresses/web-address.ts';
import type { EgressClient, EgressRequest } from '../../http/egress.ts';
import type { HttpRequest, HttpResponse } from '../../http/exchange.ts';
import { messageOf } from '../../problems/errors.ts';
import { authorizationOf, type Login, withoutCredentials } from '../../sources/login.ts';
import { oneLine, sentence } from '../../text/wording.ts';
import type { DatasourceEndpoint } from '../spec/kinds.ts';

const TIMEOUT_MS = 30_000;
// The groups of the largest SLO that the contracts allow take a fraction of this.
const LIMIT = 16 * 2 ** 20;

export interface DatasourceRequest extends Pick<HttpRequest, 'method' | 'body'> {
  /** Under the address. */
  path: string;
  /** Goes on from "cannot". */
  action: string;
  accepts: (response: HttpResponse) => boolean;
}

interface ClientOptions {
  lane: EgressRequest['lane'];
  signal?: AbortSignal;
  /** What to do where the server is not the one that was meant. */
  hint?: string;
}

export type DatasourceClient = (request: DatasourceRequest) => Promise<HttpResponse>;

function refusal({ status, reason = '' }: HttpResponse): Error {
  const quoted = reason.trim() === '' || reason.trimStart().startsWith('<') ? '' : `: ${reason.trim()}`;
  const unfit = status === 200 ? ', but not as its API does' : '';
  return new Error(`the server answered ${status} ${STATUS_CODES[status] ?? ''}${unfit}${quoted}`);
}

export function datasourceClient(
  egress: Pick<EgressClient, 'send'>,
  { address, tenant }: DatasourceEndpoint,
  login: Login,
  { lane, signal, hint = "Check the Datasource's type and address." }: ClientOptions,
): DatasourceClient {
  const authorization = authorizationOf(login);
  const identity = { ...(tenant && { 'x-scope-orgid': tenant }), ...(authorization && { authorization }) };
  const account = sha256(JSON.stringify(identity));
  return async ({ path, action, accepts, ...given }) => {
    const url = new URL(path, address);
    const headers = { ...identity, ...(given.body !== undefined && { 'content-type': 'application/yaml' }) };
    const request = { ...given, url, headers, limit: LIMIT, wantsReason: true, timeoutMs: TIMEOUT_MS };
    let status: number | undefined;
    try {
      const response = await egress.send({ ...request, account, lane, ca: login.ca }, { signal });
      if (accepts(response)) return response;
      status = response.status;
      throw refusal(response);
    } catch (error) {
      const cause = oneLine(withoutCredentials(messageOf(error), login), 400);
      const remedy = status === 200 || status === 404 ? ` ${hint}` : '';
      throw new Error(`cannot ${action} at ${showLink(url)}: ${sentence(cause)}${remedy}`, { cause: error });
    }
  };
}
