// Runs the user's own helm, kustomize or kubectl.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { MAX_FILE_BYTES } from '../check/files.ts';
import { showLink } from '../http/addresses/web-address.ts';
import { InputError } from '../problems/errors.ts';
import { oneLine, sentence } from '../text/wording.ts';

export class MissingProgram extends InputError {}

/** Gives its standard output. `purpose` is the flag that needs it. */
export async function runProgram(program: string, args: readonly string[], purpose: string): Promise<Buffer> {
  try {
    return (await promisify(execFile)(program, args, { encoding: 'buffer', maxBuffer: MAX_FILE_BYTES }))
      .stdout;
  } catch (error) {
    const { code, stderr } = error as { code?: unknown; stderr?: Buffer };
    if (code === 'ENOENT')
      throw new MissingProgram(
        `${purpose} needs ${program}, which is not on PATH. Install it, or render elsewhere and give the result as --manifest.`,
      );
    if (code === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER')
      throw new InputError(`${program} printed more than the limit of ${MAX_FILE_BYTES / 2 ** 20} MiB.`);
    // Node's own message repeats the arguments, which may hold a password.
    throw new InputError(
      `${program} ${args[0]} failed: ${sentence(oneLine(stderr?.toString().replaceAll(/\b[a-z]+:\/\/[^\s"']+/g, (link) => showLink(link)) || `it ended with ${String(code)}`, 2000))}`,
    );
  }
}

export async function kustomize(folder: string): Promise<Buffer> {
  // A name that starts with a dash must not be taken for a flag.
  const path = folder.replace(/^-/, './-');
  return runProgram('kustomize', ['build', path], '--kustomize').catch((error: unknown) =>
    error instanceof MissingProgram
      ? runProgram('kubectl', ['kustomize', path], 'without kustomize, --kustomize')
      : Promise.reject(error),
  );
}
