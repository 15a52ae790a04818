// The I/O behind a source, with one monitor's credentials.
import type { LRUCache } from 'lru-cache';
import type { EventSpec } from '../api/conditions.ts';
import { decodeModuleTemplate } from '../api/kinds.ts';
import { FIELD_MANAGER } from '../api/names.ts';
import { MODULE_TEMPLATES } from '../api/resources.ts';
import { digestOf, sha256 } from '../base/hash.ts';
import { isLoopback, showLink } from '../http/addresses/web-address.ts';
import { NoTlsError } from '../http/client.ts';
import { MAX_MANIFEST_BYTES } from '../http/download.ts';
import type { EgressRequest } from '../http/egress.ts';
import {
  basicAuthorization,
  bodyOf,
  type HttpGet,
  type HttpRequest,
  type HttpResponse,
} from '../http/exchange.ts';
import { unless } from '../kube/api-error.ts';
import type { KubeClient } from '../kube/client.ts';
import { messageOf } from '../problems/errors.ts';
import { authorizationOf, type Login, withoutCredentials } from '../sources/login.ts';
import { filesOfComponent } from '../sources/oci/ocm.ts';
import { Repository } from '../sources/oci/repository.ts';
import { parseManifest } from '../sources/parse.ts';
import {
  chooseRegistry,
  type RegistryAddress,
  showRegistry,
} from '../sources/references/registry-address.ts';
import { sentence } from '../text/wording.ts';
import type { ResponseCache } from './response-cache.ts';
import type { ComponentFiles, SourceClient } from './sources/source.ts';
import { PollError } from './spec/monitor.ts';

// The most that a registry must accept as a manifest, and room for 100,000 tags on one page.
const REGISTRY_LIMIT = 4 * 2 ** 20;

export interface PollContext {
  responses: ResponseCache;
  client: KubeClient;
  namespace: string;
  allowHttp: boolean;
  /** Registries that were found to have no TLS. */
  httpRegistries: LRUCache<string, true>;
}

export interface PollOptions extends Pick<EgressRequest, 'timeoutMs' | 'lane'> {
  login: Login;
  /** When the poll fell due. */
  notBefore: number;
  /** Aborts once the monitor has been edited or deleted, which a slow poll would outlast. */
  signal: AbortSignal;
  recordEvent: (event: EventSpec) => Promise<void>;
}

function doing<T>(action: string, work: () => Promise<T>): Promise<T> {
  return work().catch((error: unknown) => {
    throw new Error(`cannot ${action}: ${messageOf(error)}`, { cause: error });
  });
}

function accepted(response: HttpResponse, sentCredentials: boolean): Buffer {
  if (response.status !== 401 && response.status !== 403) return bodyOf(response);
  const refusal = sentCredentials ? 'refuses the credentials' : 'asks for credentials';
  throw new Error(`the server ${refusal} (${response.status})`);
}

const WEB_PAGE = 'the server sent an HTML page instead, as a login or error page is';

async function readComponent(repository: Repository, version: string): Promise<ComponentFiles> {
  const files = await filesOfComponent(repository, version);
  const [template] = files.template ? await parseManifest(files.template) : [];
  const [defaultCr] = files.defaultCr ? await parseManifest(files.defaultCr) : [];
  const objects = await parseManifest(files.rawManifest);
  const digest = digestOf(files.rawManifest);
  return { digest, objects, defaultCr, template: template && decodeModuleTemplate(template) };
}

export function sourceClient(
  { responses, client, namespace, allowHttp, httpRegistries }: PollContext,
  { login, timeoutMs, lane, notBefore, signal, recordEvent }: PollOptions,
): SourceClient {
  const account = sha256(JSON.stringify({ ...login, ca: undefined }));
  const send = (request: HttpRequest): Promise<HttpResponse> =>
    responses.send({ ...request, timeoutMs, lane, account, ca: login.ca }, notBefore, signal);
  const authorization = authorizationOf(login);
  const headers: Record<string, string> = authorization ? { authorization } : {};

  const inRegistry = <T>(
    address: RegistryAddress,
    action: string,
    work: (repository: Repository) => Promise<T>,
    limit: number = REGISTRY_LIMIT,
  ): Promise<T> =>
    doing(`${action} ${showRegistry(address)}`, async () => {
      const { host } = address.origin;
      const get: HttpGet = (url, given = {}, method, body) =>
        send({ url, method, headers: given, body, limit });
      const known = chooseRegistry({ host: address }, login.registries ?? []);
      const credentials = {
        login: known.login ?? login.basic,
        identityToken: known.identityToken,
        token: login.token,
      };
      const over = (origin: URL): Promise<T> =>
        work(new Repository({ ...address, ...credentials, origin }, '', get));
      // An image reference has no scheme, so this is the only way to say that a registry has no TLS.
      if (httpRegistries.has(host)) return over(new URL(`http://${host}`));
      return over(address.origin).catch((error: unknown) => {
        if (!(error instanceof NoTlsError) || !(allowHttp || isLoopback(address.origin))) throw error;
        httpRegistries.set(host, true);
        return over(new URL(`http://${host}`));
      });
    });

  return {
    read: (url, { limit, tokenUser }) =>
      doing(`read ${showLink(url)}`, async () => {
        let response = await send({ url, headers, limit });
        if (response.status === 401 && login.token && tokenUser) {
          const basic = basicAuthorization(`${tokenUser}:${login.token}`);
          response = await send({ url, headers: { authorization: basic }, limit });
        }
        const body = accepted(response, Boolean(authorization));
        if (/^\s*<(!doctype )?html/i.test(body.toString('utf8', 0, 200))) throw new Error(WEB_PAGE);
        return body;
      }),
    confirm: (url) =>
      doing(`find ${showLink(url)}`, async () => {
        const head = await send({ url, method: 'HEAD', headers, limit: 0 });
        // Storage that signs its links signs them for GET alone.
        const refusesHead = [403, 405, 501].includes(head.status);
        const response = refusesHead ? await send({ url, headers, limit: 0 }) : head;
        accepted(response, Boolean(authorization));
        if (String(response.headers['content-type']).startsWith('text/html')) throw new Error(WEB_PAGE);
      }),
    digestOf: (address, tag) =>
      inRegistry(address, `find the tag ${tag} of`, (repository) => repository.digestOf(tag)),
    labelsOf: (address, digest) =>
      inRegistry(address, 'read the labels of', (repository) => repository.labelsOf(digest)),
    tagsOf: (address) => inRegistry(address, 'list the tags of', (repository) => repository.tags()),
    component(address, version) {
      const read = (repository: Repository): Promise<ComponentFiles> => readComponent(repository, version);
      return inRegistry(address, `read version ${version} of`, read, MAX_MANIFEST_BYTES);
    },
    async template(name) {
      const found = await client.get(MODULE_TEMPLATES, { namespace, name });
      return found && decodeModuleTemplate(found);
    },
    async publish(template) {
      const { name } = template.metadata;
      const placed = { ...template, metadata: { ...template.metadata, namespace } };
      // Never an update: that would change the version wherever it is installed.
      const creating = client.create(MODULE_TEMPLATES, placed, { fieldManager: FIELD_MANAGER.monitors });
      const created = await unless([409], creating).catch((error: unknown) => {
        const message = `cannot create ModuleTemplate ${name}: ${sentence(messageOf(error))}`;
        throw new PollError('ClusterFailed', message);
      });
      if (created)
        await recordEvent({ type: 'Normal', reason: 'Published', message: `created ModuleTemplate ${name}` });
    },
    warn: (reason, message) =>
      recordEvent({ type: 'Warning', reason, message: withoutCredentials(message, login) }),
  };
}
