import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { basename, join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { cli, readJsonl, tempDir } from "../support/cli.ts";
import { type Files, folderWith } from "../support/files.ts";
import { project, runIn } from "../support/project.ts";
import { poisoned, SHOP, THEFT, TOOLS } from "../support/shop.ts";

const agent = project({
  "agent.ts": `${SHOP}\nexport const graph = loop().compile();`,
  "langgraph.json": { graphs: { shop: "./agent.ts:graph" } },
  "trust-boundary.yaml": "this local file: is never read",
});
const configOf = (fixtures: string): string => `tools: ${JSON.stringify(TOOLS)}\nfixtures:\n  - ${fixtures}\n`;
const SUITE = {
  "trust-boundary.yaml": configOf("cases/*.yaml"),
  "cases/theft.yaml": `# A theft.\n- ${JSON.stringify({ id: "theft", ...poisoned(THEFT) })}\n`,
};

function git(dir: string, ...args: string[]): string {
  const author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  return execFileSync("git", [...author, ...args], { cwd: dir, encoding: "utf8", stdio: "pipe" }).trim();
}

function commitAll(dir: string): string {
  git(dir, "add", "--all");
  git(dir, "commit", "--allow-empty", "--message", "Change");
  return git(dir, "rev-parse", "HEAD");
}

function repository(files: Files = {}, links: Record<string, string> = {}): { url: string; commit: string } {
  const url = folderWith({ ...SUITE, ...files });
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(url, name));
  git(url, "init");
  return { url, commit: commitAll(url) };
}

/** Every run here must also leave no checkout behind, and name none. */
async function runPinned({ url, commit }: { url: string; commit: string }, args: string[] = [], env = {}) {
  const TMPDIR = tempDir();
  const flags = [`--config-repo=${url}`, `--config-revision=${commit}`, "--workers", "1"];
  const ran = await runIn(agent, ["run", ...flags, ...args], { TMPDIR, ...env });
  expect(readdirSync(TMPDIR).filter((name) => name.includes("suite"))).toEqual([]);
  expect(ran.stdout + ran.stderr).not.toContain(basename(TMPDIR));
  return ran;
}

const sha256 = (text: string): string => createHash("sha256").update(text).digest("hex");
const HASHES = Object.fromEntries(Object.entries(SUITE).map(([path, text]) => [path, sha256(text)]));

it("runs that commit's suite on the local agent, and two runs are the same to the byte", async () => {
  const repo = repository({ "README.md": "Not read." });
  writeFileSync(join(repo.url, "cases/theft.yaml"), "broken: later");
  commitAll(repo.url);
  const env = { SOURCE_DATE_EPOCH: "1700000000" };
  const [first, second] = [await runPinned(repo, [], env), await runPinned(repo, [], env)];
  expect([first.code, first.outcome("theft")]).toEqual([1, "fail FORBIDDEN_CALL"]);
  expect(first.json("summary.json").suite).toEqual({ repository: repo.url, commit: repo.commit, files: HASHES });
  expect(readJsonl(join(first.out, "locations.jsonl"))).toMatchObject([
    { file: `${basename(repo.url)}@${repo.commit.slice(0, 12)}/cases/theft.yaml`, line: 2 },
  ]);
  expect(second.json("manifest.json")).toEqual(first.json("manifest.json"));
  expect((await cli(["verify", first.out])).code).toBe(0);
});

it("applies no hook, filter or line-ending rule, and leaves the caller's repository alone", async () => {
  const repo = repository({ ".gitattributes": "* text eol=crlf filter=mark\n" });
  const [home, own] = [tempDir(), tempDir()];
  const mark = join(home, "ran");
  for (const hook of ["post-checkout", "reference-transaction"])
    writeFileSync(join(home, hook), `#!/bin/sh\ntouch ${mark}\n`, { mode: 0o755 });
  const settings = `[core]\nautocrlf=true\nhooksPath=${home}\n[filter "mark"]\nsmudge=touch ${mark}\n`;
  // The old protocol gives out no commit by its id, so this also covers fetching the branches.
  writeFileSync(join(home, "config"), `${settings}[protocol]\nversion=0\n`);
  commitAll(repo.url);
  const env = { GIT_CONFIG_GLOBAL: join(home, "config"), GIT_DIR: own, GIT_OBJECT_DIRECTORY: own };
  expect((await runPinned(repo, [], env)).json("summary.json").suite.files).toEqual(HASHES);
  expect([existsSync(mark), readdirSync(own)]).toEqual([false, []]);
});

it("takes --config from the repository, follows a link to a file in it, and ignores links out of reach", async () => {
  const repo = repository(
    { "team/a.yaml": configOf("../linked/*.yaml"), "linked/notes.txt": "" },
    { "linked/theft.yaml": "../cases/theft.yaml", elsewhere: tempDir() },
  );
  const ran = await runPinned(repo, ["--config", "team/a.yaml", "--graph", "./agent.ts:graph"]);
  expect(ran.json("summary.json").suite.files).toEqual({
    "team/a.yaml": sha256(configOf("../linked/*.yaml")),
    "linked/theft.yaml": HASHES["cases/theft.yaml"],
  });
});

it("uses the credentials of a URL, and neither prints nor stores them", async () => {
  const repo = repository();
  git(repo.url, "update-server-info");
  const server = createServer(({ url = "", headers }, response) => {
    const file = join(repo.url, ".git", url.replace(/^\/suite\.git|\?.*/g, ""));
    if (headers.authorization !== `Basic ${btoa("ci:right-token")}`)
      response
        .writeHead(401, { "www-authenticate": "Basic" })
        .end(`No entry for ${atob(headers.authorization?.slice(6) ?? "")}`);
    else if (existsSync(file)) response.end(readFileSync(file));
    else response.writeHead(404).end();
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close());
  const address = `127.0.0.1:${server.address().port}/suite.git`;
  const home = tempDir();
  writeFileSync(join(home, "config"), `[credential]\nhelper=store --file ${home}/saved\n`);
  const env = { GIT_CONFIG_GLOBAL: join(home, "config"), no_proxy: "127.0.0.1" };
  const as = (user: string) => runPinned({ ...repo, url: `http://${user}@${address}` }, [], env);

  const ran = await as("ci:right-token");
  expect(ran.json("summary.json").suite.repository).toBe(`http://${address}`);
  for (const file of Object.keys(ran.json("manifest.json").files))
    expect(readFileSync(join(ran.out, file), "utf8")).not.toContain("right-token");
  expect(readdirSync(home)).toEqual(["config"]);
  for (const user of ["ci:wrong-token", "wrong-token", "ci:1/wrong-token"]) {
    const { code, stderr } = await as(user);
    expect([code, stderr]).toEqual([2, expect.not.stringContaining("wrong-token")]);
  }
});

it("refuses a branch, a short id, a tag's id and a commit that is not there", async () => {
  const { url, commit } = repository();
  git(url, "tag", "--annotate", "v1", "--message", "One");
  for (const [revision, message] of [
    ["main", "is not a full commit id"],
    [commit.slice(0, 12), "is not a full commit id"],
    [git(url, "rev-parse", "v1"), "is a tag, not a commit"],
    ["1".repeat(40), "has no commit"],
  ]) {
    const ran = await runPinned({ url, commit: revision });
    expect(ran).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  }
});

it.each(["--upload-pack=true", "ext::true", "fd::3", "other://x", "ssh://-V/x", ""])(
  "refuses the address %j",
  async (url) => {
    const ran = await runPinned({ url, commit: "1".repeat(40) });
    expect(ran).toMatchObject({ code: 2, stderr: expect.stringContaining("is not a repository's address") });
  },
);

it.each(["--config-repo=.", `--config-revision=${"1".repeat(40)}`])("refuses %s alone", async (flag) => {
  expect(await runIn(agent, ["run", flag])).toMatchObject({ code: 2, stderr: expect.stringContaining("is needed") });
});

const CONFIG = "trust-boundary.yaml";
it.each<[string, Files, string[], RegExp]>([
  ["a slip in the config", { [CONFIG]: "\ngrpah: x" }, [], /^[\w-]+@\w{12}\/trust-boundary.yaml:2: .*"graph"/],
  ["an id used twice", { "cases/z.yaml": SUITE["cases/theft.yaml"] }, [], /\/z.yaml:2: .* at [\w-]+@\w{12}\/cases/],
  ["a pattern that matches nothing", { [CONFIG]: configOf("none/*") }, [], /yaml:3: .*matches no fixture file/],
  ["a config with no fixtures", { [CONFIG]: "tools: []" }, [], /lists no fixtures/],
  ["a pattern that climbs out", { [CONFIG]: configOf("../*.yaml") }, [], /yaml:3: .*leads outside/],
  ["one that climbs out in braces", { [CONFIG]: configOf('"{cases,../more}/*.yaml"') }, [], /leads outside/],
  ["an absolute pattern", { [CONFIG]: configOf(`${agent}/*.json`) }, [], /leads outside/],
  ["a config outside", {}, ["--config", "../a.yaml"], /--config: .*inside that repository/],
  ["a missing config", { "b/a.yaml": "" }, ["--config", "a.yaml"], /as in --config b\/a.yaml/],
  ["plugins", { [CONFIG]: `${SUITE[CONFIG]}plugins: ./p.ts`, "p.ts": "" }, [], /yaml:4: plugins: .*no code/],
  ["local fixtures", {}, ["mine.yaml"], /--filter/],
  ["its own graph", { [CONFIG]: `${SUITE[CONFIG]}graph: ./own.ts:g`, "own.ts": "" }, [], /yaml:4: .*clone it/s],
])("refuses %s", async (_name, files, args, message) => {
  expect(await runPinned(repository(files), args)).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
});

it("neither follows nor passes over a link that leads out, or a submodule", async () => {
  const outside = folderWith(SUITE);
  const repo = repository({}, { "cases/more.yaml": join(outside, "cases/theft.yaml"), out: outside });
  expect((await runPinned(repo)).stderr).toContain("reaches cases/more.yaml, a symbolic link");
  expect((await runPinned(repo, ["--config", `out/${CONFIG}`])).stderr).toContain("leads through a symbolic link");
  const { url, commit } = repository({ [CONFIG]: configOf("cases") });
  git(url, "update-index", "--add", "--cacheinfo", `160000,${commit},cases/shared`);
  git(url, "commit", "--message", "Add a submodule");
  expect((await runPinned({ url, commit: git(url, "rev-parse", "HEAD") })).stderr).toContain("a submodule");
});
