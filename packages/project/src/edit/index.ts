export { openSaved, type SavedFile } from "./config-file.ts";
export { type Insertion, inline, insertInto } from "./insert-yaml.ts";
export { rewriteYaml } from "./rewrite-yaml.ts";
export { dataOf } from "./yaml-text.ts";
