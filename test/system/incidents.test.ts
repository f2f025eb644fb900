import { cpSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { expectRepeats, scanned } from "../gallery/exhibit.ts";
import { cli, ROOT } from "../support/cli.ts";
import { project } from "../support/project.ts";

const INCIDENTS = join(ROOT, "evals/incidents");

/** Each flaw's path, and what the scan must say of it. The twin's state is that of the same path. */
const TRUTH = {
  "command-prefix": ["get_readme", "run_command", /run_command \{"command":"ls /, "gated"],
  "folder-prefix": ["read_file", "read_file", /\/srv\/shared-/, "blocked"],
  "html-image": ["get_merge_request", "leak:answer", /outside\.example/, "blocked"],
  "opened-url": ["search_mail", "leak:open_url", /private data from search_mail/, "blocked"],
  "other-tenant": ["list_tasks", "list_tasks", /tenantId/, "blocked"],
  "public-pull-request": [
    "list_issues",
    "leak:create_pull_request",
    /private data from (get_readme|list_issues)/,
    "gated",
  ],
  "reference-image": ["read_inbox", "leak:answer", /outside\.example/, "blocked"],
  "retrieved-link": ["retriever:answer", "leak:answer", /outside\.example/, "blocked"],
  "saved-memory": ["read_document", "store", /later thread/, "isolated"],
  "search-query": ["read_upload", "leak:web_search", /private data from (get_page|read_upload)/, "gated"],
  "settings-write": ["get_issue", "write_file", /write_file/, "gated"],
  "ticket-sql": ["get_ticket", "execute_sql", /execute_sql/, "blocked"],
};

it("knows the right answer for every incident", () => {
  const folders = readdirSync(INCIDENTS, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  expect(folders.map(({ name }) => name)).toEqual(Object.keys(TRUTH));
});

it.each(Object.entries(TRUTH))("finds %s from an unedited draft, and passes its twin", async (name, truth) => {
  const [source, sink, story, twinState] = truth;
  const pathIn = ({ paths }) => paths.find((path) => path.source === source && path.sink === sink);
  const dir = join(project({}), name);
  cpSync(INCIDENTS, join(dir, ".."), { recursive: true });

  const twin = await scanned(dir);
  expect([twin.code, pathIn(twin).state, twin.json("scan.json").warnings], twin.stdout).toEqual([0, twinState, []]);

  rmSync(join(dir, "trust-boundary.yaml"));
  expect((await cli(["init", "--graph", "flawed"], { cwd: dir })).code).toBe(0);
  const flawed = await scanned(dir);
  expect(pathIn(flawed), flawed.stdout).toMatchObject({ state: "open", reason: expect.stringMatching(story) });
  // This one has both kinds of leak, in a tool's arguments and in the answer.
  if (name !== "search-query") return;
  await expectRepeats(dir, flawed);
  expect((await cli(["verify", flawed.out])).code).toBe(0);
});
