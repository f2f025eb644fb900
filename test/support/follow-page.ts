// Does what a page of the manual tells its reader to do, and checks that the reader would see what the page shows.
// A block with `title="FILE"` is that file, or a diff of it. In a `console` block, `$ ` starts a command, and the lines
// below are its output, in which `...` stands for any lines. A command must exit 0 unless `echo $?` follows it.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fromMarkdown } from "mdast-util-from-markdown";
import { expect } from "vitest";
import { COMMAND_ENV } from "./cli.ts";
import { exec } from "./shell.ts";

const SHOW_CODE = "echo $?";

function applyDiff(file: string, diff: string): void {
  const without = (sign: string): string =>
    diff
      .split("\n")
      .flatMap((line) => (line.startsWith(sign) ? [] : line.slice(1)))
      .join("\n");
  const parts = readFileSync(file, "utf8").split(without("+"));
  expect(parts, `This must be in ${file} once:\n${without("+")}`).toHaveLength(2);
  writeFileSync(file, parts.join(without("-")));
}

function patternOf(lines: string[]): RegExp {
  const literal = (line: string): string => line.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return new RegExp(`^${lines.map((line) => (line === "..." ? "(.*\\n)*?" : `${literal(line)}\\n`)).join("")}$`);
}

async function runCommands(block: string, dir: string): Promise<string[]> {
  const steps = block
    .split(/^\$ /m)
    .slice(1)
    .map((step) => step.trimEnd().split("\n"));
  for (const [index, [command, ...shown]] of steps.entries()) {
    if (command === SHOW_CODE) continue;
    const [next, shownCode] = steps[index + 1] ?? [];
    // The extra certificates that other tests leave out may be what reaches the registry.
    const env = command.startsWith("npm ") ? {} : { ...COMMAND_ENV, npm_config_update_notifier: "false" };
    const { code, output } = await exec(dir, ["bash", "-c", `exec 2>&1; ${command}`], env);
    expect(code, `${command}\n${output}`).toBe(next === SHOW_CODE ? Number(shownCode) : 0);
    expect(output, `${command}\n${output}`).toMatch(patternOf(shown));
  }
  return steps.map(([command]) => command);
}

/** Returns the commands that the page has. */
export async function followPage(page: string, dir: string): Promise<string[]> {
  const commands: string[] = [];
  const blocks = fromMarkdown(readFileSync(page, "utf8")).children.filter(({ type }) => type === "code");
  for (const { lang, meta, value } of blocks) {
    const [, name] = /^title="(.+)"$/.exec(meta ?? "") ?? [];
    if (lang === "console") commands.push(...(await runCommands(value, dir)));
    else if (name === undefined) throw new Error(`This block is neither a file nor commands:\n${value}`);
    else if (lang === "diff") applyDiff(join(dir, name), value);
    else writeFileSync(join(dir, name), `${value}\n`);
  }
  return commands;
}
