import fs from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { folderWith } from "../../../../test/support/files.ts";
import { FolderWriter } from "./folder-writer.ts";
import { RunFolder } from "./run-folder.ts";

async function writeRun(cwd: string, text: string): Promise<void> {
  const folder = (await RunFolder.open("out", cwd)).clear();
  const draft = folder.newDraft();
  const files = new FolderWriter(draft);
  files.write([["note", text]]);
  await files.seal();
  await folder.publish(draft);
}

// This comes first, since graceful-fs looks at the platform once, as it loads.
it("tries each rename again on Windows, while another program holds a file", async () => {
  const { rename } = fs;
  const refusals = new Map<string, number>();
  const held = vi.spyOn(fs, "rename").mockImplementation((from, to, done) => {
    refusals.set(String(from), (refusals.get(String(from)) ?? 0) + 1);
    if ((refusals.get(String(from)) ?? 0) % 3 === 0) rename(from, to, done);
    else done(Object.assign(new Error("operation not permitted"), { code: "EPERM" }));
  });
  onTestFinished(() => held.mockRestore());
  vi.stubEnv("GRACEFUL_FS_PLATFORM", "win32");
  createRequire(import.meta.url)("graceful-fs");
  vi.unstubAllEnvs();
  const cwd = folderWith({});
  for (const text of ["first", "second"]) await writeRun(cwd, text);
  expect([fs.readdirSync(cwd), fs.readFileSync(join(cwd, "out/note"), "utf8")]).toEqual([["out"], "second"]);
  // Each run moves its manifest and its draft, the draft twice, and the second also moves the first away.
  expect(held).toHaveBeenCalledTimes(3 * 7);
});

it("takes a folder that holds only a desktop's files for empty", async () => {
  const cwd = folderWith({ "out/Thumbs.db": "x", "out/._a": "x", "out.partial/desktop.ini": "x" });
  await writeRun(cwd, "first");
  expect(fs.readdirSync(cwd)).toEqual(["out"]);
});

it("leaves alone a folder whose own subfolder has the name of a desktop's file", async () => {
  await expect(RunFolder.open("out", folderWith({ "out/._work/thesis": "x" }))).rejects.toThrow("is left alone");
});
