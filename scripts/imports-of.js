// Reads what a source file imports, with TypeScript's parser.
import ts from "typescript";

/** `import { type A }` counts as code: under `verbatimModuleSyntax` it still loads the module. */
function importAt(node) {
  if (ts.isImportDeclaration(node)) return { from: node.moduleSpecifier, typeOnly: node.importClause?.isTypeOnly };
  if (ts.isExportDeclaration(node)) return { from: node.moduleSpecifier, typeOnly: node.isTypeOnly };
  if (ts.isImportTypeNode(node)) return { from: node.argument.literal, typeOnly: true };
  if (!ts.isCallExpression(node)) return {};
  const loads = node.expression.kind === ts.SyntaxKind.ImportKeyword || node.expression.text === "require";
  return loads ? { from: node.arguments[0] } : {};
}

/** The globals through which code can do I/O without importing anything. */
const IO_GLOBALS = new Set(["process", "fetch", "console", "globalThis", "global", "WebSocket"]);

function isIoGlobal(node) {
  if (!ts.isIdentifier(node) || !IO_GLOBALS.has(node.text)) return false;
  return node.parent.name !== node || ts.isShorthandPropertyAssignment(node.parent);
}

/** A file's imports, and its uses of globals that do I/O. A specifier that is computed at run time is not seen. */
export function parseImports(file, text) {
  const source = ts.createSourceFile(file, text, ts.ScriptTarget.Latest, true);
  const lineOf = (node) => source.getLineAndCharacterOfPosition(node.getStart(source)).line + 1;
  const found = { imports: [], globals: [] };
  const visit = (node) => {
    const { from, typeOnly } = importAt(node);
    if (from && ts.isStringLiteralLike(from))
      found.imports.push({ specifier: from.text, typeOnly, line: lineOf(from) });
    if (isIoGlobal(node)) found.globals.push({ name: node.text, line: lineOf(node) });
    ts.forEachChild(node, visit);
  };
  visit(source);
  return found;
}
