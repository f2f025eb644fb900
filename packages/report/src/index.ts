export { counted, Progress } from "./progress.ts";
export { printScan } from "./scan-text.ts";
export { Terminal } from "./terminal.ts";
