const LOOPBACK = new Set(["localhost", "127.0.0.1", "::1"]);

function canonical(host: string): string {
  const plain = host.toLowerCase().replace(/^\[|\]$|\.$/g, "");
  return LOOPBACK.has(plain) ? "localhost" : plain;
}

/** Whether one of `entries` (`host`, `host:port`, `*.domain` or a socket path) names this destination. */
export function listsHost(entries: string[], host: string, port?: number): boolean {
  const target = canonical(host);
  return entries.some((entry) => {
    const [, name = entry, onlyPort] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
    if (onlyPort !== undefined && port !== undefined && Number(onlyPort) !== port) return false;
    const wanted = canonical(name);
    return wanted.startsWith("*.") ? target.endsWith(wanted.slice(1)) : wanted === target;
  });
}

export function showHost({ host, port }: { host: string; port?: number }): string {
  return port === undefined ? host : `${host}:${port}`;
}
