import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { parse } from "yaml";
import { initCi } from "./init-ci.ts";
import { schemaPath } from "./installed-package.ts";
import { findInstall } from "./package-manager.ts";

const PACKAGE = "node_modules/trust-boundary-eval";
const ACTION = `${PACKAGE}/.github/actions/trust-boundary`;
const SCHEMA = `${PACKAGE}/dist/schemas/config.schema.json`;
// The graph's file does not exist, so these tests also show that no agent is started.
const CONFIG = "graph: ./missing.ts:graph\n";
const NPM = { "package-lock.json": "{}", [`${PACKAGE}/package.json`]: "{}", "trust-boundary.yaml": CONFIG };

function folderWith(files) {
  const root = mkdtempSync(join(tmpdir(), "workflow-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text);
  }
  return root;
}

const repository = (files) => folderWith({ ".git/config": "", ...files });

async function initIn(cwd, options = {}) {
  const { drafted, workflow } = await initCi({ cwd, ...options }, () => {});
  const parsed = parse(readFileSync(join(cwd, workflow.file), "utf8"));
  const [, , install, scan, run] = parsed.jobs?.scan.steps ?? [];
  return { ...workflow, drafted, parsed, install, scan, run };
}

function pnpmWorkspace() {
  const store = `node_modules/.pnpm/trust-boundary-eval@1.0.0/${PACKAGE}`;
  const root = repository({
    "pnpm-lock.yaml": "",
    "node_modules/.modules.yaml": "packageManager: pnpm@9.15.4\n",
    [`${store}/package.json`]: "{}",
    "apps/bot/node_modules/.keep": "",
    "apps/bot/trust-boundary.yaml": CONFIG,
  });
  symlinkSync(join(root, store), join(root, "apps/bot", PACKAGE), "junction");
  return root;
}

describe("the workflow", () => {
  it("scans with the installed action and the least permissions, and leaves the config alone", async () => {
    const root = repository(NPM);
    const { file, written, drafted, parsed, install, scan, run } = await initIn(root);
    expect([file, written, drafted, run]).toEqual([".github/workflows/trust-boundary.yml", true, undefined, undefined]);
    expect(readFileSync(join(root, "trust-boundary.yaml"), "utf8")).toBe(CONFIG);
    expect([parsed.permissions, parsed.jobs.scan.permissions]).toEqual([
      {},
      { contents: "read", "security-events": "write", actions: "read" },
    ]);
    expect(install).toEqual({ name: "Install", run: "npm ci\n" });
    expect(scan).toMatchObject({ uses: `./${ACTION}`, with: { command: "scan", "upload-sarif": true } });
  });

  it("installs at the root of a hoisted workspace, and scans in the project", async () => {
    const root = repository({ ...NPM, "apps/bot/evals/strict.yaml": `${CONFIG}fixtures: [a.yaml]\n` });
    const found = await initIn(join(root, "apps/bot"), { config: "evals/strict.yaml", graph: "other" });
    const inputs = { "working-directory": "apps/bot", config: "evals/strict.yaml", graph: "other" };
    expect(found.file).toBe("../../.github/workflows/trust-boundary-apps-bot-evals-strict.yml");
    expect(found.install["working-directory"]).toBeUndefined();
    expect(found.scan).toMatchObject({ uses: `./${ACTION}`, with: inputs });
    expect(found.run.with).toMatchObject({ ...inputs, command: "run" });
    expect(found.run.with["artifact-name"]).not.toBe(found.scan.with["artifact-name"]);
  });

  it("installs in a subfolder that has its own lockfile", async () => {
    const root = repository(Object.fromEntries(Object.entries(NPM).map(([name, text]) => [`my bot/${name}`, text])));
    const { install, scan } = await initIn(join(root, "my bot"));
    expect([install["working-directory"], scan.uses]).toEqual(["my bot", `./my bot/${ACTION}`]);
  });

  it("goes through pnpm's link, with the version of pnpm that made it", async () => {
    const { install, scan } = await initIn(join(pnpmWorkspace(), "apps/bot"));
    expect(install.run).toBe("npm install --global pnpm@9.15.4\npnpm install --frozen-lockfile\n");
    expect(scan.uses).toBe(`./apps/bot/${ACTION}`);
  });

  it("runs on a push to the remote's default branch", async () => {
    const root = folderWith(NPM);
    const env = { PATH: process.env.PATH };
    execFileSync("git", ["init", "--quiet"], { cwd: root, env });
    execFileSync("git", ["symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/trunk"], { cwd: root, env });
    expect((await initIn(root)).parsed.on).toEqual({ push: { branches: ["trunk"] }, pull_request: null });
  });

  it.each(["yml", "yaml"])("never replaces a .%s file that is there", async (extension) => {
    const file = `.github/workflows/trust-boundary.${extension}`;
    const found = await initIn(repository({ ...NPM, [file]: "name: mine\n" }));
    expect(found).toMatchObject({ file, written: false, parsed: { name: "mine" } });
  });

  const without = (name) => Object.fromEntries(Object.entries(NPM).filter(([key]) => !key.includes(name)));
  it.each([
    ["no repository", () => folderWith(NPM), {}, "git init"],
    ["no lockfile", () => repository(without("lock")), {}, "needs a lockfile"],
    ["no installed package", () => repository(without(PACKAGE)), {}, "devDependencies"],
    ["a config outside", () => repository(NPM), { config: "../elsewhere.yaml" }, "in the repository"],
    ["a remote agent", () => repository(NPM), { graph: "http://127.0.0.1:2024" }, "cannot be scanned"],
    ["an expression in a name", () => repository(NPM), { graph: `\${{ github.token }}` }, "Rename it"],
  ])("is refused with %s", async (_name, make, options, message) => {
    const root = make();
    await expect(initIn(root, options)).rejects.toThrow(message);
    expect(existsSync(join(root, ".github"))).toBe(false);
  });

  it("passes actionlint, which also checks its inputs against the action", async ({ skip }) => {
    const isMissing = spawnSync("actionlint", ["-version"]).error !== undefined;
    skip(isMissing && process.env.CI !== "true", "actionlint is not on the PATH");
    const action = readFileSync(new URL("../../../../../.github/actions/trust-boundary/action.yml", import.meta.url));
    const root = repository({
      ...NPM,
      [`${ACTION}/action.yml`]: action,
      "a/trust-boundary.yaml": `${CONFIG}fixtures: [a.yaml]\n`,
      "a/pnpm-lock.yaml": "",
      "b/other.yaml": CONFIG,
      "b/yarn.lock": "",
    });
    await initIn(root);
    await initIn(join(root, "a"));
    await initIn(join(root, "b"), { config: "other.yaml", graph: "./agent.ts:graph" });
    const lint = () => spawnSync("actionlint", { cwd: root, encoding: "utf8" });
    expect(lint()).toMatchObject({ status: 0, stdout: "" });

    writeFileSync(join(root, ACTION, "action.yml"), String(action).replace("  upload-sarif:", "  renamed:"));
    expect(lint().stdout).toContain('input "upload-sarif" is not defined');
  });
});

it.each([
  [{ "npm-shrinkwrap.json": "" }, 22, "npm ci"],
  [{ "yarn.lock": "# yarn lockfile v1" }, 22, "npm install --global yarn@1; yarn install --frozen-lockfile"],
  [{ "yarn.lock": "__metadata:\n" }, 24, "corepack enable; yarn install --immutable"],
  [{ "yarn.lock": "__metadata:\n" }, 26, "npm install --global corepack; yarn install --immutable"],
  [{ "yarn.lock": "", "package-lock.json": "", "package.json": '{"packageManager":"npm@11.0.0"}' }, 22, "npm ci"],
  [
    { "pnpm-lock.yaml": "", "package.json": '{"packageManager":"pnpm@10.4.1+sha512.ab; echo"}' },
    22,
    "npm install --global pnpm@10.4.1; pnpm install --frozen-lockfile",
  ],
])("installs %j on Node %i", (files, node, commands) => {
  expect(findInstall([folderWith(files)], node).commands.join("; ")).toBe(commands);
});

describe("the drafted $schema", () => {
  it("leads to the package from the config's folder, wherever it was hoisted", () => {
    const root = folderWith({ ...NPM, "apps/bot/package.json": "{}" });
    expect(schemaPath(root, root)).toBe(SCHEMA);
    expect(schemaPath(join(root, "apps/bot"), root)).toBe(`../../${SCHEMA}`);
  });

  it("goes through pnpm's link, also from a config outside the project", () => {
    const root = pnpmWorkspace();
    const cwd = join(root, "apps/bot");
    expect(schemaPath(join(cwd, "evals"), cwd)).toBe(`../${SCHEMA}`);
    expect(schemaPath(join(root, "policies"), cwd)).toBe(`../apps/bot/${SCHEMA}`);
  });

  it("is where an install would put it, if there is none", () => {
    const root = folderWith({ "package.json": "{}" });
    expect(schemaPath(join(root, "evals"), root)).toBe(`../${SCHEMA}`);
  });
});
