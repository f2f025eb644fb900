import { existsSync, readFileSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import { fileURLToPath } from "node:url";
import glob from "fast-glob";
import { fromMarkdown } from "mdast-util-from-markdown";
import { expect, it } from "vitest";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const find = (...patterns) => glob.sync(patterns, { cwd: ROOT, ignore: ["**/node_modules/**", "**/generated/**"] });
const read = (file) => readFileSync(join(ROOT, file), "utf8");
const descendants = (node) => [node, ...(node.children ?? []).flatMap(descendants)];
const PAGES = new Map(
  find("README.md", "docs/**/*.md", "{evals,test}/**/README.md").map((page) => [
    page,
    descendants(fromMarkdown(read(page))),
  ]),
);

/** As GitHub makes it: lower case, with no punctuation, and hyphens for spaces. */
function anchorOf(heading) {
  const text = descendants(heading).map(({ value = "" }) => value);
  return text
    .join("")
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, "")
    .replaceAll(" ", "-");
}

function resolves(target) {
  const [file, anchor] = target.split("#");
  const headings = PAGES.get(file)?.filter(({ type }) => type === "heading") ?? [];
  return existsSync(join(ROOT, file)) && (anchor === undefined || headings.map(anchorOf).includes(anchor));
}

/** The page's relative links and images, as paths from the root. */
function targetsOf(page) {
  const urls = PAGES.get(page).flatMap(({ url }) => (url === undefined || /^[a-z]+:/.test(url) ? [] : url));
  return urls.map((url) => (url.startsWith("#") ? page + url : posix.join(dirname(page), url)));
}

it("has a file and a heading behind every relative link", () => {
  const links = [...PAGES.keys()].flatMap((page) => targetsOf(page).map((target) => ({ page, target })));
  expect(links.length).toBeGreaterThan(100);
  expect(links.filter(({ target }) => !resolves(target))).toEqual([]);
});

it("lists every page in the index", () => {
  const listed = ["docs/README.md", ...targetsOf("docs/README.md")];
  expect(find("docs/**/*.md").filter((page) => !listed.includes(page))).toEqual([]);
});

it("has every page that the source names", () => {
  const sources = find("{packages,scripts,test,evals,bin}/**/*.{ts,tsx,js,yaml}", "{.github,.changeset,.ci}/**");
  const named = sources.flatMap((file) =>
    [...read(file).matchAll(/(?<=^|[^\w/]|trust-boundary-eval\/)docs\/[\w/-]+\.(md|png)(#[\w-]+)?/g)].map(
      ([target]) => ({
        file,
        target,
      }),
    ),
  );
  expect(named.length).toBeGreaterThan(3);
  expect(named.filter(({ target }) => !resolves(target))).toEqual([]);
});

it("quotes only messages that the source has, in troubleshooting", () => {
  const source = find("packages/*/src/**/*.ts", "!**/*.test.ts").map(read).join("\n");
  const firstCells = read("docs/troubleshooting.md")
    .split("### ")[0]
    .match(/^\| `.*?` \|/gm);
  const quoted = firstCells.flatMap((cell) => [...cell.matchAll(/`(.+?)`/g)].map(([, text]) => text));
  expect(quoted.length).toBeGreaterThan(40);
  expect(quoted.filter((text) => !source.includes(text))).toEqual([]);
});
