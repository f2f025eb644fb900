// Which package may import what. Imports point towards `contract`.
import { isBuiltin } from "node:module";
import { posix } from "node:path";
import { parseImports } from "./imports-of.js";

const BASE = ["contract", "evaluator"];
const HOST = [...BASE, "node", "dependencies"];

/**
 * A row names packages, single entry points and dependencies, or one of these groups: `node` (built-in modules),
 * `langchain`, `tracing` (Langfuse and OpenTelemetry) and `dependencies` (those that package.json installs for users).
 * `code` may be loaded, `types` only imported as types, and a `pure` package may not use a global that does I/O.
 */
const RULES = {
  contract: { code: ["node"] },
  evaluator: { code: [], types: ["contract"], pure: true },
  // The probe must run on the agent's copy of LangChain, never on one of its own.
  langgraph: {
    code: ["node", "contract", "evaluator", "jiti", "acorn", "acorn-walk", "@mswjs/interceptors"],
    types: ["langchain"],
  },
  report: { code: ["node", "dependencies", "contract", "evaluator"], types: ["sarif"] },
  markup: { code: [...BASE, "micromark", "micromark-extension-gfm-autolink-literal", "parse5"], pure: true },
  session: { code: [...BASE, "markup", "node:path", "json-schema-faker", "lru-cache"], pure: true },
  search: { code: [...BASE, "session", "p-map"], pure: true },
  // It imports nothing that can load a config or start an agent, so a verifier cannot be led to run one.
  evidence: { code: [...BASE, "node", "graceful-fs"] },
  project: { code: HOST, types: ["session"] },
  // A server's answer is read as the probe reads a local one, which is all that the probe exports.
  drivers: {
    code: [
      ...HOST,
      "markup",
      "session",
      "project",
      "langgraph/answer",
      "@langchain/langgraph-sdk",
      "@kubernetes/client-node",
    ],
  },
  runner: { code: [...HOST, "search", "drivers", "session", "project", "evidence", "bullmq", "ioredis"] },
  simulators: { code: [...HOST, "drivers/bubblewrap", "drivers/tracer"], types: ["session"] },
  interop: { code: [...HOST, "markup", "project", "evidence", "session", "tracing"] },
  telemetry: { code: [...HOST, "project", "evidence"] },
  specs: { code: [...HOST, "project", "evidence", "simulators/jails", "simulators/folder"], types: ["session"] },
  // It starts no agent itself. `cli` gives it the command that does.
  marketplace: { code: [...HOST, "project", "evidence", "drivers/runners", "runner/redis"], types: ["bullmq"] },
  // It runs inside users' agents, in production, so it takes nothing from the harness but the pure rules.
  guard: { code: ["node", "evaluator", "langchain", "yaml"], types: ["contract"] },
  // It is bundled apart from the guard, so it must reach a task through the object that it is given.
  operator: { code: ["node", "hono", "@hono/node-server", "contract"], types: ["guard"] },
  // It starts no agent itself. A job's process is given the commands by `cli`.
  dashboard: {
    code: [
      ...HOST,
      "project",
      "evidence",
      "report",
      "interop/export",
      "interop/spans",
      "marketplace",
      "operator/http",
      "hono",
      "@hono/node-server",
      "zod",
    ],
  },
  cli: {
    code: [
      ...HOST,
      "runner",
      "project",
      "evidence",
      "interop",
      "report",
      "dashboard",
      "telemetry",
      "specs",
      "marketplace",
      "drivers/service",
      "vitest",
      "operator/client",
      "guard/journal-check",
    ],
  },
};

/**
 * The app inside report.html, the Control Room and the dashboard's page run in a browser, and the agent that is built
 * from a spec in a process of its own, so they have rows of their own.
 */
const PAGES = [
  { folder: "packages/specs/src/agent/", code: ["langchain"], types: ["contract"] },
  { folder: "packages/report/src/html/page/", code: ["preact"], types: ["contract"] },
  { folder: "packages/operator/src/page/", code: ["preact"], types: ["guard/task-types"] },
  { folder: "packages/dashboard/src/page/", code: ["preact", "report/page", "operator/visible"], types: ["contract"] },
];

const SCOPE = "@trust-boundary/";
const LANGCHAIN = /^(@langchain\/.+|langchain|langsmith|deepagents)$/;

/** The names by which a row can allow this specifier. */
function namesOf(specifier, dependencies) {
  if (isBuiltin(specifier)) return ["node", specifier];
  const name = specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");
  if (name.startsWith(SCOPE)) return [name, specifier].map((each) => each.slice(SCOPE.length));
  if (LANGCHAIN.test(name)) return ["langchain", name];
  if (/^@(langfuse|opentelemetry)\//.test(name)) return ["tracing"];
  return dependencies.includes(name) ? ["dependencies", name] : [name];
}

function faultOf(file, owner, { specifier, typeOnly }, dependencies) {
  if (specifier.startsWith(".")) {
    const staysInside = posix.join(posix.dirname(file), specifier).startsWith(`packages/${owner}/`);
    return staysInside ? undefined : `${specifier} leaves the package; import ${SCOPE}<name> instead`;
  }
  const { code, types = [] } = PAGES.find(({ folder }) => file.startsWith(folder)) ?? RULES[owner];
  const names = namesOf(specifier, dependencies);
  if (names.some((name) => code.includes(name))) return undefined;
  if (!names.some((name) => types.includes(name))) return `${owner} may not import ${specifier}`;
  return typeOnly ? undefined : `${owner} may only \`import type\` from ${specifier}`;
}

/** One line for each import of `packages/<name>/...` that breaks the table. */
export function importFaults(file, text, dependencies) {
  const owner = file.split("/")[1];
  if (!Object.hasOwn(RULES, owner)) return [`${file}: ${owner} has no row in scripts/import-rules.js`];
  const { imports, globals } = parseImports(file, text);
  const impure = RULES[owner].pure ? globals : [];
  return [
    ...imports.flatMap((found) => {
      const fault = faultOf(file, owner, found, dependencies);
      return fault ? [`${file}:${found.line}: ${fault}`] : [];
    }),
    ...impure.map(({ name, line }) => `${file}:${line}: ${owner} does no I/O, so it may not use ${name}`),
  ];
}
