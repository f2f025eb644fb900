// On Node 20, an object that begins with a spread and then gains a key gets a hidden class of its own, every time. It is
// ten times slower to make, and slows all the code that reads it. After an empty spread it means the same, and does not.
import ts from "typescript";

function placesIn(node, places) {
  const [first, second] = ts.isObjectLiteralExpression(node) ? node.properties : [];
  if (second && ts.isSpreadAssignment(first)) places.push(first.getStart());
  ts.forEachChild(node, (child) => void placesIn(child, places));
  return places;
}

/** A rest element must come last, so no pattern of an assignment is taken for such an object. */
export function withSteadySpreads(code) {
  const places = placesIn(ts.createSourceFile("chunk.js", code, ts.ScriptTarget.Latest, true), []);
  return [0, ...places].map((from, index) => code.slice(from, places[index])).join("...null, ");
}

export function steadySpreads() {
  return {
    name: "steady-spreads",
    // Any earlier, and the bundler would tidy it away.
    generateBundle(_options, bundle) {
      for (const chunk of Object.values(bundle))
        if (chunk.type === "chunk" && chunk.fileName.endsWith(".js")) chunk.code = withSteadySpreads(chunk.code);
    },
  };
}
