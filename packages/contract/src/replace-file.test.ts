import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { folderWith } from "../../../test/support/files.ts";
import { replaceFile } from "./replace-file.ts";

it.each(["file", `file.${process.pid}`])("replaces a link at %s, and leaves its target alone", (link) => {
  const dir = folderWith({ target: "old" });
  symlinkSync(join(dir, "target"), join(dir, link));
  replaceFile(join(dir, "file"), "new");
  const contents = readdirSync(dir).map((name) => [name, readFileSync(join(dir, name), "utf8")]);
  expect(Object.fromEntries(contents)).toEqual({ file: "new", target: "old" });
});
