import { join, relative } from "node:path";
import { expect, it } from "vitest";
import { folderWith } from "../../../../test/support/files.ts";
import { findFiles } from "./find-files.ts";

it.each(["a [b]", "(a|b)", "{a,b}", "c#", "+(é)"])(
  "takes the folder %s in a glob literally, less a desktop's files",
  async (folder) => {
    const names = ["one.yaml", "two.yaml", "._one.yaml", ".DS_Store", "Thumbs.db", "desktop.ini"];
    const base = folderWith(
      Object.fromEntries([...names.map((name) => [`${folder}/${name}`, ""]), ["a/other.yaml", ""]]),
    );
    for (const pattern of [folder, `${folder}/*`, join(base, folder, "**/*")]) {
      const { files } = await findFiles([pattern, `!./${folder}/t*.yaml`], base);
      expect(files.map(({ path }) => relative(base, path))).toEqual([join(folder, "one.yaml")]);
    }
  },
);
