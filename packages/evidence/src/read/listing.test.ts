import { join } from "node:path";
import { expect, it } from "vitest";
import { folderWith } from "../../../../test/support/files.ts";
import { manifestText, sha256 } from "../format/manifest.ts";
import { type Listing, listingOnDisk } from "./listing.ts";

const ENTRIES = Array.from({ length: 500 }, (_, index): [string, string] => [
  `cases/pi-${index}/a.json`,
  sha256(`${index}`),
]);
const TEXT = manifestText(ENTRIES, "a2V5");
const open = (text: string): Listing | undefined => listingOnDisk(join(folderWith({ manifest: text }), "manifest"));

it("finds each file of a manifest that spans many blocks, and no other", () => {
  const listing = open(TEXT);
  expect(ENTRIES.map(([file]) => [file, listing?.hashOf(file)])).toEqual(ENTRIES);
  expect(["", "a", "cases/pi-3", "a.json", "z"].flatMap((file) => listing?.hashOf(file) ?? [])).toEqual([]);
  expect([listing?.size, listing?.publicKey, new Map(listing?.entries())]).toEqual([500, "a2V5", new Map(ENTRIES)]);
});

it.each([
  ["cut short", TEXT.slice(0, -3)],
  ["with more after it", `${TEXT}\n`],
  ["with a file twice", TEXT.replace("pi-301/", "pi-300/")],
  ["with a stray space", TEXT.replace('pi-301/a.json":', 'pi-301/a.json" :')],
  ["of another version", TEXT.replace('"version": 1', '"version": 2')],
])("leaves a manifest %s to the parser", (_, text) => {
  expect(open(text)).toBeUndefined();
});
