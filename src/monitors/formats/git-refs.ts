// The list of refs that a git server sends first, in its smart HTTP protocol, version 0 or 1.

export interface GitRefs {
  /** By full name. An annotated tag has the id of its commit. */
  ids: Map<string, string>;
  /** The full name of the default branch, where the server tells it. */
  head?: string;
}

const SERVICE = '# service=git-upload-pack';
const REF = /^([0-9a-f]{40}|[0-9a-f]{64}) ([^ ]+)$/;
// GitHub and the like have a ref for every pull request, and no monitor follows those.
const WANTED = /^(HEAD$|refs\/(heads|tags)\/)/;

const HEX_DIGITS = new Map(
  Array.from('0123456789abcdefABCDEF', (digit) => [digit.codePointAt(0), Number.parseInt(digit, 16)]),
);
const PULL = new TextEncoder().encode(' refs/pull/');

function lengthAt(bytes: Uint8Array, at: number): number {
  let length = 0;
  for (let index = at; index < at + 4; index++)
    length = length * 16 + (HEX_DIGITS.get(bytes[index]) ?? Number.NaN);
  return length;
}

/** Yields undefined for a flush packet, which ends a section. Pull requests can be most of a list, so they are not decoded. */
function* packets(bytes: Uint8Array): Generator<string | undefined> {
  const decoder = new TextDecoder();
  for (let at = 0; at < bytes.length;) {
    const [start, length] = [at, lengthAt(bytes, at)];
    if (length !== 0 && !(length >= 4 && at + length <= bytes.length))
      throw new Error('its list of refs is damaged or cut short');
    at += length || 4;
    if (length === 0) yield undefined;
    else if (length < 55 || !PULL.every((byte, index) => bytes[start + 44 + index] === byte))
      yield decoder.decode(bytes.subarray(start + 4, at)).replace(/\n$/, '');
  }
}

export function readRefs(bytes: Uint8Array): GitRefs {
  if (new TextDecoder().decode(bytes.subarray(4, 4 + SERVICE.length)) !== SERVICE)
    throw new Error("the answer is not in git's smart HTTP protocol");
  const refs: GitRefs = { ids: new Map() };
  let sections = 0;
  for (const packet of packets(bytes)) {
    if (packet === undefined && ++sections === 2) return refs;
    if (packet === undefined || sections === 0 || /^(version 1$|shallow )/.test(packet)) continue;
    const [line = '', capabilities] = packet.split('\0');
    if (line.startsWith('ERR ')) throw new Error('the server refuses to list it');
    const [, id, name] = REF.exec(line) ?? [];
    if (id === undefined || name === undefined)
      throw new Error('its list of refs holds a line that is not a ref');
    if (capabilities !== undefined) refs.head = /(?:^| )symref=HEAD:([^ ]+)/.exec(capabilities)?.[1];
    // The line that ends in ^{} comes after the tag's own, and so replaces it.
    if (WANTED.test(name)) refs.ids.set(name.replace(/\^\{\}$/, ''), id);
  }
  // Half a list would make an old tag look like the newest.
  throw new Error('its list of refs is cut short');
}
