// What each kind of monitor implements. A source does I/O only through the `SourceClient` that it is given.
import type { ModuleTemplate } from '../../api/kinds.ts';
import type { FieldPath, KubeObject } from '../../api/object.ts';
import type { Resource } from '../../api/resources.ts';
import { explanationOf, InputError } from '../../problems/errors.ts';
import type { RegistryAddress } from '../../sources/references/registry-address.ts';

export interface ComponentFiles {
  /** Of the raw manifest. */
  digest: string;
  objects: KubeObject[];
  template?: ModuleTemplate;
  defaultCr?: KubeObject;
}

/** Sends requests with one monitor's credentials, and reads and adds to the catalogue. Errors say where and why. */
export interface SourceClient {
  /** If the server refuses a bearer token, the token is tried as the password of `tokenUser`. */
  read(url: URL, how: { limit: number; tokenUser?: string }): Promise<Buffer>;
  /** Rejects unless the file exists. */
  confirm(url: URL): Promise<void>;
  digestOf(repository: RegistryAddress, tag: string): Promise<string>;
  labelsOf(repository: RegistryAddress, digest: string): Promise<Record<string, unknown>>;
  tagsOf(repository: RegistryAddress): Promise<string[]>;
  component(repository: RegistryAddress, version: string): Promise<ComponentFiles>;
  template(name: string): Promise<ModuleTemplate | undefined>;
  publish(template: ModuleTemplate): Promise<void>;
  /** Records a Warning Event, and lets the poll go on. */
  warn(reason: string, message: string): Promise<void>;
}

/** The newest thing that a source offers. */
export interface Latest {
  /** What the target is given, such as a digest, a commit id or a URL. */
  value: string;
  version?: string;
  /** Whether it is lower than this version. Only for a source whose versions have an order. */
  isBelow?(version: string): boolean;
  /** The version that the target is at, where that can be told. */
  versionAt?(target: KubeObject): string | undefined;
  /** For the Ready message. */
  note?: string;
  /** The merge patch of the target's spec. Nothing is written where it would change nothing. */
  patch(target: KubeObject): object;
  /** Runs before a write, and rejects if the target must not be pointed at this. */
  beforeWrite?(): Promise<void>;
}

export interface TargetField {
  /** Equal for any two monitors that would overwrite each other. */
  id: string;
  description: string;
}

/** Each `path` is the monitor's field that an error is reported in. */
export interface ParsedMonitor {
  target: { resource: Resource; name: string; path: FieldPath };
  /** The parts of the target that it writes. No two monitors may share one. */
  fields: TargetField[];
  /** Where it sends requests. Monitors with the same first address poll at the same moments. */
  addresses: { url: URL; path: FieldPath }[];
  findLatest(client: SourceClient, target: KubeObject): Promise<Latest>;
}

export interface MonitorSource {
  resource: Resource;
  /** Takes an object that fits the kind's schema, and throws a FieldError if it is invalid all the same. */
  parse(monitor: KubeObject): ParsedMonitor;
}

/** Runs `choose` on what was read from `url`, and names that URL in any error. */
export function chooseFrom<T>(url: URL, choose: () => T): T {
  try {
    return choose();
  } catch (error) {
    const { message, remedy } = explanationOf(error);
    throw new InputError(`cannot follow ${url.href}: ${message}`, { remedy, cause: error });
  }
}
