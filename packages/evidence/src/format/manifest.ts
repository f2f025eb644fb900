import { createPrivateKey, createPublicKey, hash, type KeyObject, sign, verify } from "node:crypto";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import {
  decodeText,
  FORMAT,
  InputError,
  inputError,
  MANIFEST,
  type Manifest,
  readProblem,
} from "@trust-boundary/contract";
import { byFile } from "./hash-list.ts";

export const SIGNATURE = "manifest.sig";

export function jsonText(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

export function jsonLine(row: unknown): string {
  // Some readers split lines at these two as well.
  return `${JSON.stringify(row).replaceAll("\u2028", "\\u2028").replaceAll("\u2029", "\\u2029")}\n`;
}

export function sha256(content: string | Uint8Array): string {
  return hash("sha256", content);
}

export function publicKeyText(key: KeyObject): string {
  return (key.type === "public" ? key : createPublicKey(key))
    .export({ type: "spki", format: "der" })
    .toString("base64");
}

/** Yields a manifest's text. It has only one valid layout, so that any change to it is noticed. `sorted` is by file. */
export function* manifestPieces(
  sorted: Iterable<[file: string, sha256: string]>,
  publicKey?: string,
): Generator<string> {
  yield jsonText({ ...FORMAT, public_key: publicKey, files: {} } satisfies Manifest).slice(0, -"}\n}\n".length);
  let comma = "";
  for (const [file, digest] of sorted) {
    yield `${comma}\n    ${JSON.stringify(file)}: ${JSON.stringify(digest)}`;
    comma = ",";
  }
  yield `${comma && "\n  "}}\n}\n`;
}

export function manifestText(hashes: Iterable<[file: string, sha256: string]>, publicKey?: string): string {
  return [...manifestPieces([...hashes].sort(byFile), publicKey)].join("");
}

/** Makes the signature and then the manifest. The signature is the raw 64 bytes, as OpenSSL reads them. */
export function sealFiles(
  hashes: Iterable<[string, string]>,
  key?: KeyObject,
): [file: string, content: string | Uint8Array][] {
  const text = manifestText(hashes, key && publicKeyText(key));
  return key
    ? [
        [SIGNATURE, sign(null, Buffer.from(text), key)],
        [MANIFEST, text],
      ]
    : [[MANIFEST, text]];
}

export function isSignedBy(publicKey: string, text: Uint8Array, signature: Uint8Array): boolean {
  try {
    const key = createPublicKey({ key: Buffer.from(publicKey, "base64"), type: "spki", format: "der" });
    return (
      key.asymmetricKeyType === "ed25519" && publicKeyText(key) === publicKey && verify(null, text, key, signature)
    );
  } catch {
    return false;
  }
}

const KEY_ADVICE = {
  private: "Make one with: openssl genpkey -algorithm ed25519 -out key.pem",
  public: "Take one from the signing key with: openssl pkey -in key.pem -pubout -out key.pub",
};

/** Reads an Ed25519 key from a PEM file. An error never quotes the file, nor a key that was passed in its place. */
export function readKey(file: string, cwd: string, type: "private" | "public"): KeyObject {
  if (file.includes("-----"))
    throw inputError(type === "private" ? "--sign" : "--key", "takes the path of a PEM file, not the key itself.");
  let bytes: Buffer;
  try {
    bytes = readFileSync(resolve(cwd, file));
  } catch (error) {
    throw new InputError([readProblem(file, error)]);
  }
  try {
    const key = (type === "private" ? createPrivateKey : createPublicKey)(decodeText(bytes, file).trim());
    if (key.asymmetricKeyType === "ed25519") return key;
  } catch {
    // OpenSSL's own error would not help the user, so the one below replaces it.
  }
  throw inputError(file, `is not an unencrypted Ed25519 ${type} key in PEM. ${KEY_ADVICE[type]}`);
}
