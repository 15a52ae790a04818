import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { basename } from 'node:path';
import { close, listen } from '../controller/listen.ts';

/** A server process whose output goes to a file. */
export class Child {
  /** Resolves when the process has ended, for whatever reason. */
  readonly ended: Promise<void>;
  readonly #name: string;
  readonly #process: ChildProcess;
  readonly #logFile: string;
  #running = true;
  #spawnError = '';

  constructor(program: string, args: readonly string[], logFile: string) {
    this.#name = basename(program);
    this.#logFile = logFile;
    const log = openSync(logFile, 'a');
    this.#process = spawn(program, args, { stdio: ['ignore', log, log] });
    closeSync(log);
    this.ended = new Promise<void>((resolve) => {
      this.#process.once('exit', () => resolve());
      this.#process.once('error', (error) => {
        this.#spawnError = error.message;
        resolve();
      });
    }).finally(() => (this.#running = false));
  }

  get running(): boolean {
    return this.#running;
  }

  /** An error that quotes the end of the log, which is about to be deleted. */
  failure(what: string): Error {
    const tail = readFileSync(this.#logFile, 'utf8').trimEnd().split('\n').slice(-10).join('\n');
    return new Error(`${this.#name} ${what}:\n${this.#spawnError || tail}`);
  }

  signal(name: NodeJS.Signals): void {
    this.#process.kill(name);
  }

  /** Its data is thrown away, so it needs no graceful shutdown. */
  kill(): Promise<void> {
    this.#process.kill('SIGKILL');
    return this.ended;
  }
}

/** Distinct loopback ports that were free a moment ago. */
export async function freePorts(count: number): Promise<number[]> {
  const servers = Array.from({ length: count }, () => createServer());
  const ports = await Promise.all(servers.map((server) => listen(server, { host: '127.0.0.1', port: 0 })));
  await Promise.all(servers.map((server) => close(server)));
  return ports;
}
