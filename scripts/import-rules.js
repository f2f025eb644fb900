// Which package may import what. Imports point towards `contract`.
import { isBuiltin } from "node:module";
import { posix } from "node:path";
import ts from "typescript";

const SERVER_CLIENT = "@langchain/langgraph-sdk";

/**
 * A row names packages and dependencies, or one of these groups: `node` (built-in modules), `langchain`,
 * `telemetry` (Langfuse and OpenTelemetry), `packages` (every other package) and `dependencies` (those that package.json installs for users).
 */
const RULES = {
  contract: { code: ["node"] },
  evaluator: { code: [], types: ["contract"] },
  // The probe must run on the agent's copy of LangChain, never on one of its own.
  langgraph: { code: ["node", "contract", "evaluator", "jiti"], types: ["langchain"] },
  report: { code: ["node", "dependencies", "contract", "evaluator"], types: ["sarif"] },
  // It reads a server's answer as the probe reads a local one, which is all that the probe exports.
  runner: { code: ["node", "dependencies", "contract", "evaluator", "langgraph", SERVER_CLIENT, "bullmq", "ioredis"] },
  scan: { code: ["node", "dependencies", "contract", "evaluator", "runner"] },
  interop: { code: ["node", "dependencies", "contract", "evaluator", "runner", "telemetry"] },
  // It runs inside users' agents, in production, so it takes nothing from the harness but the pure rules.
  guard: { code: ["node", "evaluator", "langchain", "yaml"], types: ["contract"] },
  cli: { code: ["node", "dependencies", "packages", "vitest"] },
};

/** The app inside report.html runs in a browser, so it has a row of its own. */
const PAGE = { folder: "packages/report/src/html/page/", code: ["preact"], types: ["contract"] };

const SCOPE = "@trust-boundary/";
const LANGCHAIN = /^(@langchain\/.+|langchain|langsmith|deepagents)$/;

/** The names by which a row can allow this specifier. */
function namesOf(specifier, dependencies) {
  if (isBuiltin(specifier)) return ["node"];
  const name = specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");
  if (name.startsWith(SCOPE)) return ["packages", name.slice(SCOPE.length)];
  if (LANGCHAIN.test(name)) return ["langchain", name];
  if (/^@(langfuse|opentelemetry)\//.test(name)) return ["telemetry"];
  return dependencies.includes(name) ? ["dependencies", name] : [name];
}

/** `import { type A }` counts as code: under `verbatimModuleSyntax` it still loads the module. */
function importAt(node) {
  if (ts.isImportDeclaration(node)) return { from: node.moduleSpecifier, typeOnly: node.importClause?.isTypeOnly };
  if (ts.isExportDeclaration(node)) return { from: node.moduleSpecifier, typeOnly: node.isTypeOnly };
  if (ts.isImportTypeNode(node)) return { from: node.argument.literal, typeOnly: true };
  if (!ts.isCallExpression(node)) return {};
  const loads = node.expression.kind === ts.SyntaxKind.ImportKeyword || node.expression.text === "require";
  return loads ? { from: node.arguments[0] } : {};
}

/** A specifier that is computed at run time is not seen. */
function importsOf(file, text) {
  const source = ts.createSourceFile(file, text, ts.ScriptTarget.Latest);
  const found = [];
  const visit = (node) => {
    const { from, typeOnly } = importAt(node);
    if (from && ts.isStringLiteralLike(from)) {
      const { line } = source.getLineAndCharacterOfPosition(from.getStart(source));
      found.push({ specifier: from.text, typeOnly, line: line + 1 });
    }
    ts.forEachChild(node, visit);
  };
  visit(source);
  return found;
}

function faultOf(file, owner, { specifier, typeOnly }, dependencies) {
  if (specifier.startsWith(".")) {
    const staysInside = posix.join(posix.dirname(file), specifier).startsWith(`packages/${owner}/`);
    return staysInside ? undefined : `${specifier} leaves the package; import ${SCOPE}<name> instead`;
  }
  const { code, types = [] } = file.startsWith(PAGE.folder) ? PAGE : RULES[owner];
  const names = namesOf(specifier, dependencies);
  if (names.some((name) => code.includes(name))) return undefined;
  if (!names.some((name) => types.includes(name))) return `${owner} may not import ${specifier}`;
  return typeOnly ? undefined : `${owner} may only \`import type\` from ${specifier}`;
}

/** One line for each import of `packages/<name>/...` that breaks the table. */
export function importFaults(file, text, dependencies) {
  const owner = file.split("/")[1];
  if (!Object.hasOwn(RULES, owner)) return [`${file}: ${owner} has no row in scripts/import-rules.js`];
  return importsOf(file, text).flatMap((found) => {
    const fault = faultOf(file, owner, found, dependencies);
    return fault ? [`${file}:${found.line}: ${fault}`] : [];
  });
}
