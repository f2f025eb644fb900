export { withLinksResolved } from "./checkout.ts";
export { fetchCommit } from "./commit.ts";
export { gitEnvironment } from "./git.ts";
export { locateLocalGraph } from "./local-graph.ts";
export { labelOf, type Pin, parsePin } from "./pin.ts";
export { withScratchFolder } from "./scratch.ts";
export { withSuite } from "./suite.ts";
