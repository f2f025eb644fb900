import { AuthorityError, until } from "./authority.ts";

/** Values that only named agents may read. Names must come from your own code, never from a model. */
export interface PrivateContext<T> {
  /** A copy. Throws an `AuthorityError` for anyone but the owner and the readers, and once it has ended. */
  read(reader: string): T;
  /** Only the owner may. What has already been read is not taken back. */
  update(values: T, actor: string): void;
  revoke(actor: string): void;
}

export function privateContext<T>(
  initial: T,
  options: { owner: string; readers?: string[]; expires?: Date; now?: () => number },
): PrivateContext<T> {
  const { owner, expires, now = Date.now } = options;
  const readers = [owner, ...(options.readers ?? [])];
  const expiry = until(expires, now);
  let held: { values: T } | undefined = { values: structuredClone(initial) };
  const open = (actor: string, allowed: string[], act: string): { values: T } => {
    if (!allowed.includes(actor)) throw new AuthorityError(`${actor} may not ${act} this private context.`);
    if (!held || !expiry.isLive()) throw new AuthorityError("This private context has expired or was revoked.");
    return held;
  };
  return Object.freeze({
    read: (reader: string): T => structuredClone(open(reader, readers, "read").values),
    update(values: T, actor: string): void {
      open(actor, [owner], "update").values = structuredClone(values);
    },
    revoke(actor: string): void {
      if (actor !== owner) throw new AuthorityError(`${actor} may not revoke this private context.`);
      held = undefined;
    },
  });
}
