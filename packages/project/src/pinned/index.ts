export { locateLocalGraph } from "./local-graph.ts";
export { parsePin } from "./pin.ts";
export { withSuite } from "./suite.ts";
