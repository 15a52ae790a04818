// buildah with a store of its own, and a registry on loopback that it asks in place of Docker Hub.
import assert from 'node:assert/strict';
import { chmodSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { issueAuthority, issueServing } from '../../certs/x509.ts';
import { BASE_IMAGE, needsCondaNode, writeBaseFiles } from './base-image.ts';
import { shell } from './checkout.ts';
import { eventually } from './eventually.ts';
import { needsProgram, skipWithout } from './optional.ts';
import { reservePorts } from './ports.ts';
import { ROOT, start } from './process.ts';
import { servedCertificate } from './replicas.ts';

export const OWN_ARCH = { x64: 'amd64' }[process.arch] ?? process.arch;

class Buildah {
  async start(nodePrefix) {
    this.directory = mkdtempSync(join(tmpdir(), 'modwarden-buildah-'));
    // A container's own user must be able to reach its files.
    chmodSync(this.directory, 0o755);
    await this.#startRegistry();
    const store = `graphroot = "${this.directory}/store"\nrunroot = "${this.directory}/run"`;
    const hub = `[[registry]]\nprefix = "docker.io"\nlocation = "${this.registry}/hub"`;
    this.env = {
      // These two need neither a container runtime nor an overlay file system.
      BUILDAH_ISOLATION: 'chroot',
      CONTAINERS_STORAGE_CONF: this.#write('storage.conf', `[storage]\ndriver = "vfs"\n${store}\n`),
      CONTAINERS_REGISTRIES_CONF: this.#write(
        'registries.conf',
        `unqualified-search-registries = ["docker.io"]\n${hub}\n`,
      ),
      SSL_CERT_FILE: join(this.directory, 'ca.crt'),
    };
    await this.#pushBase(nodePrefix);
  }

  async stop() {
    await this.server?.stop('SIGKILL');
    if (this.directory) rmSync(this.directory, { recursive: true });
  }

  /** Runs a command that uses this store and trusts this registry. */
  async shell(command, cwd = ROOT) {
    return (await shell(command, cwd, this.env)).trim();
  }

  #write(name, text) {
    writeFileSync(join(this.directory, name), text);
    return join(this.directory, name);
  }

  async #startRegistry() {
    const [port] = await reservePorts(1);
    this.registry = `127.0.0.1:${port}`;
    const authority = await issueAuthority(new Date());
    const { cert, key } = await issueServing(authority, ['127.0.0.1'], new Date());
    this.#write('ca.crt', authority.cert);
    const config = {
      version: 0.1,
      log: { level: 'error' },
      storage: { filesystem: { rootdirectory: join(this.directory, 'registry') } },
      http: {
        addr: this.registry,
        tls: { certificate: this.#write('tls.crt', cert), key: this.#write('tls.key', key) },
      },
    };
    this.server = start('docker-registry', ['serve', this.#write('registry.yml', JSON.stringify(config))]);
    await eventually(async () => assert.ok(await servedCertificate(port)));
  }

  /** The other processor's image has no program in it, so a build that runs one there fails. */
  async #pushBase(nodePrefix) {
    await this.shell('buildah manifest create base');
    for (const arch of ['amd64', 'arm64']) {
      const root = join(this.directory, arch);
      mkdirSync(root);
      writeFileSync(join(root, 'arch'), arch);
      if (arch === OWN_ARCH) await writeBaseFiles(root, nodePrefix);
      const container = await this.shell('buildah from scratch');
      await this.shell(`buildah copy ${container} ${root} /`);
      await this.shell(`buildah config --arch ${arch} --env PATH=/usr/local/bin:/usr/bin:/bin ${container}`);
      await this.shell(`buildah commit --rm --manifest base ${container}`);
    }
    await this.shell(
      `buildah manifest push --all --rm base docker://${this.registry}/hub/library/${BASE_IMAGE}`,
    );
  }
}

export function useBuildah() {
  const buildah = new Buildah();
  before(async function () {
    for (const program of ['buildah', 'docker-registry']) needsProgram(this, program);
    if (process.getuid() !== 0) skipWithout(this, "root, to read a container's files");
    await buildah.start(await needsCondaNode(this));
  });
  after(() => buildah.stop());
  return buildah;
}
