// From an OCI layer to the one file in it.
import { basename } from 'node:path/posix';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { Parser, type ReadEntry } from 'tar';
import { MAX_MANIFEST_BYTES } from '../../http/download.ts';
import { tooLarge } from '../../http/exchange.ts';
import { messageOf } from '../../problems/errors.ts';

function startsWith(blob: Buffer, hex: string, at: number = 0): boolean {
  return blob.toString('hex', at, at + hex.length / 2) === hex;
}

async function decompressed(blob: Buffer): Promise<Buffer> {
  if (startsWith(blob, '28b52ffd'))
    throw new Error('its layer is compressed with zstd, and only gzip is read');
  if (!startsWith(blob, '1f8b')) return blob;
  return promisify(gunzip)(blob, { maxOutputLength: MAX_MANIFEST_BYTES }).catch((error: unknown) => {
    throw error instanceof RangeError
      ? tooLarge(MAX_MANIFEST_BYTES)
      : new Error(`its layer cannot be unpacked: ${messageOf(error)}`);
  });
}

function filesOf(archive: Buffer): Promise<Map<string, Buffer[]>> {
  return new Promise((resolve, reject) => {
    const files = new Map<string, Buffer[]>();
    const onReadEntry = (entry: ReadEntry): void => {
      const chunks: Buffer[] = [];
      // macOS adds a ._ file beside each real one.
      if (entry.type.endsWith('File') && !basename(entry.path).startsWith('._'))
        files.set(entry.path, chunks);
      entry.on('data', (chunk: Buffer) => chunks.push(chunk));
    };
    new Parser({ strict: true, onReadEntry })
      .on('error', (error: unknown) =>
        reject(new Error(`its layer is a damaged tar archive: ${messageOf(error)}`)),
      )
      .on('end', () => resolve(files))
      .end(archive);
  });
}

/** The layer itself, or the first file of a tar archive. It goes by the content, since media types vary by tool. */
export async function fileOfLayer(blob: Buffer): Promise<Buffer> {
  const content = await decompressed(blob);
  // The parser would unpack a second layer of gzip by itself, with no limit.
  if (startsWith(content, '1f8b')) throw new Error('its layer is compressed twice');
  if (content.toString('latin1', 257, 262) !== 'ustar' || !content.subarray(0, 257).includes(0))
    return content;
  const [first] = (await filesOf(content)).values();
  if (!first) throw new Error('its layer is a tar archive with no file in it');
  return Buffer.concat(first);
}
