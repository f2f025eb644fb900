import { createHash, randomBytes, timingSafeEqual } from "node:crypto";

export type Access = "operator" | "reader";

/** A token travels in a header, so it can hold only visible ASCII. */
const TOKEN = /^[!-~]{32,}$/;

export function randomToken(): string {
  return randomBytes(32).toString("base64url");
}

/** Digests are compared in place of tokens because they all have one length. */
function digestOf(token: string): Buffer {
  return createHash("sha256").update(token).digest();
}

/** Returns a function from an `Authorization` header to what it gives access to. `readers` has a token for each name. */
export function tokenChecker(
  operator: string,
  readers: Record<string, string>,
): (header?: string) => Access | undefined {
  const holders = [
    { name: "the operator", token: operator, access: "operator" as const },
    ...Object.entries(readers).map(([name, token]) => ({ name: `reader "${name}"`, token, access: "reader" as const })),
  ];
  if (Object.keys(readers).some((name) => name.trim() === ""))
    throw new TypeError("serveOperator: a reader needs a name.");
  for (const [index, { name, token }] of holders.entries()) {
    if (typeof token !== "string" || !TOKEN.test(token))
      throw new TypeError(`serveOperator: the token of ${name} must be 32 or more visible ASCII characters.`);
    if (holders.findIndex((other) => other.token === token) !== index)
      throw new TypeError(`serveOperator: ${name} needs a token of its own.`);
  }
  const known = holders.map(({ token, access }) => ({ digest: digestOf(token), access }));
  return (header) => {
    const given = digestOf(/^Bearer +(\S+)$/i.exec(header ?? "")?.[1] ?? "");
    // `filter` makes every comparison, so the time does not show which token matched.
    return known.filter(({ digest }) => timingSafeEqual(digest, given))[0]?.access;
  };
}
