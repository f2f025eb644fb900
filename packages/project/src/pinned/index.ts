export { locateLocalGraph } from "./local-graph.ts";
export { pinOf } from "./pin.ts";
export { withSuite } from "./suite.ts";
