// The entries of --allowed-hosts.

const PATTERN = /^(\*|(?:\*\.)?[\w-]+(?:\.[\w-]+)*|\[[\da-f:]+\])(?::(\d{1,5}))?$/;

/** `host`, `*.domain` or `*`, each with a port or for any. */
export function isHostPattern(text: string): boolean {
  return PATTERN.test(text);
}

export function matchesHost(pattern: string, url: URL): boolean {
  const [, host = '', port] = PATTERN.exec(pattern) ?? [];
  const name = url.hostname.replace(/\.$/, '');
  if (port !== undefined && port !== (url.port || (url.protocol === 'https:' ? '443' : '80'))) return false;
  return host.startsWith('*') ? name.endsWith(host.slice(1)) : name === host;
}
