// What it takes to follow one kind of source. A source does no I/O but through the `SourceClient` that it is given.
import type { ModuleTemplate } from '../../api/kinds.ts';
import type { FieldPath, KubeObject } from '../../api/object.ts';
import type { Resource } from '../../api/resources.ts';
import type { RegistryAddress } from '../../sources/references/registry-address.ts';

/** Reads a field of a spec. Where `parse` throws, that is a fault of the field. */
export type Field = <T>(path: FieldPath, parse: () => T) => T;

export interface ComponentFiles {
  /** Of the raw manifest. */
  digest: string;
  objects: KubeObject[];
  template?: ModuleTemplate;
  defaultCr?: KubeObject;
}

/** The outside world with one monitor's credentials, and the catalogue. Each rejects with a message that says where and why. */
export interface SourceClient {
  /** `tokenUser` is the name under which a server that takes no bearer token may take it as a password. */
  read(url: URL, how: { limit: number; tokenUser?: string }): Promise<Buffer>;
  confirm(url: URL): Promise<void>;
  digestOf(repository: RegistryAddress, tag: string): Promise<string>;
  labelsOf(repository: RegistryAddress, digest: string): Promise<Record<string, unknown>>;
  tagsOf(repository: RegistryAddress): Promise<string[]>;
  component(repository: RegistryAddress, version: string): Promise<ComponentFiles>;
  template(name: string): Promise<ModuleTemplate | undefined>;
  publish(template: ModuleTemplate): Promise<void>;
  /** Records an Event about something that holds nothing up. */
  warn(reason: string, message: string): Promise<void>;
}

export interface Found {
  /** As the target gets it. */
  latest: string;
  version?: string;
  /** For a source whose versions have an order. */
  isBelow?(version: string): boolean;
  /** The version that the target is at, where that can be told. */
  versionAt?(target: KubeObject): string | undefined;
  /** For the Ready message. */
  note?: string;
  /** The merge patch of the target's spec. Nothing is written where it would change nothing. */
  patch(target: KubeObject): object;
  /** Runs before a write, and rejects where the target must not be pointed at this. */
  confirm?(): Promise<void>;
}

/** One monitor's spec, understood. */
export interface Watch {
  target: { resource: Resource; name: string; path: FieldPath };
  /** The parts of the target that it writes. No two monitors may share one. */
  fields: string[];
  /** Where it asks, with the field that says so. Monitors with the same first address poll at the same moments. */
  addresses: { url: URL; path: FieldPath }[];
  look(client: SourceClient, target: KubeObject): Promise<Found>;
}

export interface Source {
  resource: Resource;
  /** Takes an object that fits the kind's schema. */
  read(monitor: KubeObject, field: Field): Watch;
}
