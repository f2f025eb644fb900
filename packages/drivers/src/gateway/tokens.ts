import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";

export function newToken(): string {
  return randomBytes(24).toString("hex");
}

export function timingSafeEquals(a: string, b: string): boolean {
  const hash = (text: string): Buffer => createHash("sha256").update(text).digest();
  return timingSafeEqual(hash(a), hash(b));
}

export function hasToken({ headers }: IncomingMessage, token: string): boolean {
  return timingSafeEquals(/^Bearer +(.*)$/i.exec(headers.authorization ?? "")?.[1] ?? "", token);
}
