import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { createServer } from "node:tls";
import { expect, it, onTestFinished } from "vitest";
import { connect } from "./connection.ts";

it.each([
  ["localhost", ["localhost"]],
  ["127.0.0.1", []],
])("sends a TLS server name only for a host that has a name: %s", async (host, sent) => {
  const names: string[] = [];
  // The name comes with the client's first message, so the server needs no certificate to see it.
  const server = createServer({
    SNICallback(name, done) {
      names.push(name);
      done(null);
    },
  });
  onTestFinished(() => void server.close());
  await once(server.listen(0, host), "listening");
  const handshake = once(server, "tlsClientError");
  const { port } = server.address() as AddressInfo;
  await expect(connect(`rediss://${host}:${port}`)).rejects.toThrow("cannot use Redis");
  await handshake;
  expect([...new Set(names)]).toEqual(sent);
});
