import childProcess from "node:child_process";
import { EventEmitter } from "node:events";
import { expect, it, onTestFinished, vi } from "vitest";
import { folderWith } from "../../../../test/support/files.ts";
import { loopbackTransport } from "./transport.ts";

it("starts npm through cmd.exe on Windows, where it is a .cmd file", async () => {
  const { platform } = process;
  Object.defineProperty(process, "platform", { value: "win32" });
  const spawn = vi.spyOn(childProcess, "spawn").mockReturnValue(new EventEmitter() as childProcess.ChildProcess);
  onTestFinished(() => {
    Object.defineProperty(process, "platform", { value: platform });
    spawn.mockRestore();
  });
  const { spawnAgent } = await import("./command-endpoint.ts");
  const cwd = folderWith({ "npm.CMD": "" });
  const options = { cwd, probe: "", env: { PATH: cwd }, seconds: 1, openTransport: loopbackTransport, redact: String };
  (await spawnAgent({ ...options, command: ["npm", "start"] })).close();
  expect(spawn).toHaveBeenCalledExactlyOnceWith(
    "cmd.exe",
    expect.arrayContaining(["/c", expect.stringMatching(/npm\.CMD.*start/)]),
    expect.objectContaining({ detached: false, windowsVerbatimArguments: true }),
  );
});
