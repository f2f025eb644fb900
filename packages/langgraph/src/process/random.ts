// LangGraph asks for 16 random bytes at each step, and the asking costs far more than the bytes.
import { randomFillSync, webcrypto } from "node:crypto";
import { wrap } from "../core/wrap.ts";

const POOL_SIZE = 4096;
const ID_SIZE = 16;

/** Draws them from the same source in blocks, as Node does for `randomUUID`. No byte is given out twice. */
export function poolRandomBytes(): void {
  const pool = new Uint8Array(POOL_SIZE);
  let used = POOL_SIZE;
  wrap(
    Object.getPrototypeOf(webcrypto),
    "getRandomValues",
    (fill) =>
      function (...args) {
        const [bytes] = args;
        if (this !== webcrypto || !(bytes instanceof Uint8Array) || bytes.length !== ID_SIZE)
          return fill.apply(this, args);
        if (used === POOL_SIZE) {
          randomFillSync(pool);
          used = 0;
        }
        for (let at = 0; at < ID_SIZE; at++) bytes[at] = pool[used++] as number;
        return bytes;
      },
  );
}
