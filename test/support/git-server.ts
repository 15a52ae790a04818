// Real git repositories, served on loopback by `git http-backend`.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { close, listen } from '../../src/controller/listen.ts';
import { needsProgram } from './optional.ts';

const IDENTITY = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];
const ENV = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };

function backend(root, { url, method }, response) {
  const { pathname, search } = new URL(url, 'http://127.0.0.1');
  const cgi = { GIT_PROJECT_ROOT: root, GIT_HTTP_EXPORT_ALL: '1', PATH_INFO: pathname };
  const env = { ...ENV, ...cgi, REQUEST_METHOD: method, QUERY_STRING: search.slice(1) };
  const { stdout } = spawnSync('git', ['http-backend'], { env });
  const end = stdout.indexOf('\r\n\r\n');
  const lines = stdout.toString('utf8', 0, end).split('\r\n');
  const { Status = '200', ...headers } = Object.fromEntries(lines.map((line) => line.split(': ')));
  response.writeHead(Number.parseInt(Status), headers).end(stdout.subarray(end + 4));
}

export function useGitServer() {
  let [root, origin] = ['', ''];
  const logins = new Map();
  const server = createServer((request, response) => {
    const login = logins.get(request.url.split('/')[1]);
    if (login && request.headers.authorization !== `Basic ${btoa(login)}`)
      response.writeHead(401, { 'www-authenticate': 'Basic' }).end();
    else backend(root, request, response);
  });
  before(async function () {
    needsProgram(this, 'git');
    root = mkdtempSync(join(tmpdir(), 'modwarden-git-'));
    origin = `http://127.0.0.1:${await listen(server, { host: '127.0.0.1', port: 0 })}`;
  });
  after(async () => {
    await close(server, 0);
    if (root) rmSync(root, { recursive: true });
  });
  return {
    /** An empty repository, which asks for `login` where that is given. */
    create(name, { login, flags = [] } = {}) {
      const run = (...args) => execFileSync('git', args, { env: ENV, encoding: 'utf8' }).trim();
      run('init', '--quiet', '--initial-branch=main', ...flags, join(root, name));
      logins.set(name, login);
      const git = (...args) => run('-C', join(root, name), ...IDENTITY, ...args);
      const commit = () => {
        git('commit', '--quiet', '--allow-empty', '--message', 'change');
        return git('rev-parse', 'HEAD');
      };
      return { url: `${origin}/${name}`, git, commit };
    },
  };
}
