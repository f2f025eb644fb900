// Makes a copy of the built product in which every message is worded differently.
import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import ts from "typescript";
import { ROOT, tempDir } from "./cli.ts";

const WORD = /(?<=^|["'`} ])[A-Za-z][a-z]+(?=[.,:;]?(?:$|["'`]$|\$\{$| ))/g;
/** A literal with spaces is taken for prose, unless it is a directive or looks like code, markup or a flag. */
const NOT_PROSE = /^.use strict.$|[=<>|\\]|^.-/;

function rewordSource(source) {
  const file = ts.createSourceFile("chunk.js", source, ts.ScriptTarget.Latest);
  // A bundled parser keeps its keywords in lists with spaces.
  const libraries = [...source.matchAll(/^\/\/#region node_modules\/acorn.*?^\/\/#endregion/gms)];
  const isInLibrary = ({ end }) => libraries.some(({ 0: text, index }) => end > index && end < index + text.length);
  const pieces = [];
  let end = 0;
  const visit = (node) => {
    if (!ts.isStringLiteral(node) && !ts.isTemplateLiteralToken(node)) return ts.forEachChild(node, visit);
    const literal = node.getText(file);
    if (!literal.includes(" ") || NOT_PROSE.test(literal) || isInLibrary(node)) return;
    pieces.push(
      source.slice(end, node.getStart(file)),
      literal.replace(WORD, (word) => [...word].reverse().join("")),
    );
    end = node.end;
  };
  visit(file);
  return pieces.join("") + source.slice(end);
}

/** Returns the root of the copy. The words of its prose are spelt backwards. */
export function rewordedBuild() {
  const root = tempDir();
  for (const name of ["bin", "dist", "package.json"]) cpSync(join(ROOT, name), join(root, name), { recursive: true });
  symlinkSync(join(ROOT, "node_modules"), join(root, "node_modules"), "junction");
  for (const name of readdirSync(join(root, "dist")).filter((file) => file.endsWith(".js"))) {
    const path = join(root, "dist", name);
    writeFileSync(path, rewordSource(readFileSync(path, "utf8")));
  }
  return root;
}
