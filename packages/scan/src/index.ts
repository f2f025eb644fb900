export { type Drafted, type InitOptions, init } from "./init/init.ts";
export { type Scanned, type ScanWatcher, scan } from "./scan.ts";
