// Tells the project's own code and prompts from the data that it reads.
import { tmpdir } from "node:os";
import { basename, sep } from "node:path";
import { isInstalled, projectPath } from "./caller.ts";

const CODE = /\.([cm]?[jt]sx?|node|wasm|map|lock|pem|crt|key|proto|graphql|prisma|sql|toml|ini|hbs|mustache|j2|ejs)$/i;
const MANIFEST = /^(package(-lock)?|[jt]sconfig.*|langgraph|trust-boundary.*)\.(json|ya?ml)$|^\.env/;
const OWN_WORD =
  /(^|[^a-z])(prompts?|instructions?|templates?|personas?|system|config|settings|skills?|agents\.md)($|[^a-z])/i;
const OF_THE_MACHINE = /^\/(proc|sys|dev|etc|usr|lib)\/|[\\/]\.[^\\/]+[\\/]/;
const PROSE = /\.(md|mdx|txt|prompt)$/i;

/** `path` is absolute. Prose that is read while the graph is imported is taken for a prompt. */
export function isTrustedFile(path: string, isLoading: boolean): boolean {
  if (isInstalled(path) || CODE.test(path) || MANIFEST.test(basename(path))) return true;
  const inProject = projectPath(path);
  if (inProject.startsWith("../") && !path.startsWith(tmpdir() + sep) && OF_THE_MACHINE.test(path)) return true;
  return OWN_WORD.test(inProject) || (isLoading && PROSE.test(path));
}
