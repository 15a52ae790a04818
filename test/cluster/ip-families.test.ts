import assert from 'node:assert/strict';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { useFolder } from '../support/checking.ts';
import { eventually } from '../support/eventually.ts';
import { naming } from '../support/messages.ts';
import { needsProgram, skipWithout } from '../support/optional.ts';
import { reservePorts } from '../support/ports.ts';
import { start } from '../support/process.ts';
import { useWorld } from '../support/world.ts';

// Preloaded, it answers as a kernel does that was started with ipv6.disable=1.
const NO_IPV6 = `
#include <errno.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>
int socket(int family, int type, int protocol) {
  if (family != AF_INET6) return syscall(SYS_socket, family, type, protocol);
  errno = EAFNOSUPPORT;
  return -1;
}
`;

function needsIpv6(context) {
  const addresses = Object.values(networkInterfaces()).flat();
  if (!addresses.some(({ address }) => address === '::1')) skipWithout(context, 'the address ::1');
}

describe('the addresses of serve', () => {
  const world = useWorld({ serve: false, when: needsIpv6 });
  const folder = useFolder();
  afterEach(() => world.kill());

  const readiness = (host, port) =>
    fetch(`http://${host}:${port}/readyz`).then(
      (response) => response.text(),
      ({ cause }) => cause.code,
    );

  /** It is ready only once the API server has called its webhooks at `host`. Gives what each family then answers. */
  async function serveAt(host, flags = [], env = {}) {
    const [port, healthPort] = await reservePorts(2);
    const where = [`--port=${port}`, `--metrics-port=${healthPort}`, `--webhook-url=https://${host}:${port}`];
    world.server = world.run(['serve', ...where, ...flags], { env });
    await eventually(async () => assert.equal(await readiness(host, healthPort), 'ok\n'), 45_000);
    return {
      v4: await readiness('127.0.0.1', healthPort),
      v6: await readiness('[::1]', healthPort),
      healthPort,
    };
  }

  it('are by default those of IPv4 and IPv6, for the probes and for the API server', async () => {
    const { v4, v6 } = await serveAt('[::1]');
    assert.deepEqual([v4, v6], ['ok\n', 'ok\n']);
  });

  it('are by default those of IPv4 where the kernel has no IPv6', async function () {
    if (process.platform !== 'linux') skipWithout(this, 'Linux');
    needsProgram(this, 'cc');
    const library = join(folder.path, 'no-ipv6.so');
    const compiled = await start('cc', ['-shared', '-fPIC', '-o', library, '-xc', '-'], { input: NO_IPV6 })
      .ended;
    assert.equal(compiled.code, 0, compiled.stderr);
    const { v4, v6 } = await serveAt('127.0.0.1', [], { LD_PRELOAD: library });
    assert.deepEqual([v4, v6], ['ok\n', 'ECONNREFUSED']);
  });

  it('are only the one that --bind names, which an error writes as a URL would', async () => {
    const { v4, v6, healthPort } = await serveAt('[::1]', ['--bind=[::1]']);
    assert.deepEqual([v4, v6], ['ECONNREFUSED', 'ok\n']);
    const second = await world.run(['serve', '--bind=::1', `--metrics-port=${healthPort}`]).ended;
    assert.match(second.stderr, naming(`[::1]:${healthPort}`, 'EADDRINUSE'));
  });
});
