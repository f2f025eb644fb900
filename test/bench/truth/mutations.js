// The ways to change one node of a guard's syntax tree. Each yields a name, the new text, and the node if it is another.
const FLIPPED = { "<": ">", "<=": ">=", ">": "<", ">=": "<=", "===": "!==", "!==": "===" };
const BOUNDARY = { "<": "<=", "<=": "<", ">": ">=", ">=": ">" };
const METHODS = {
  startsWith: ["includes"],
  endsWith: ["includes"],
  includes: ["startsWith", "endsWith"],
  every: ["some"],
  some: ["every"],
};
const NORMALISING = ["trim", "toLowerCase", "toUpperCase"];
const OVER_LISTS = ["every", "some", "map", "filter"];

function* patterns({ pattern, flags }) {
  const changed = (from, to, text = "") => `/${pattern.slice(0, from)}${text}${pattern.slice(to)}/${flags}`;
  if (pattern.startsWith("^")) yield ["drop an anchor", changed(0, 1)];
  if (pattern.endsWith("$")) yield ["drop an anchor", changed(-1, pattern.length)];
  if (pattern.endsWith("\\/")) yield ["drop a trailing slash", changed(-2, pattern.length)];
  if (flags.includes("i")) yield ["mind the case", `/${pattern}/${flags.replace("i", "")}`];
  for (const { index } of pattern.matchAll(/\\\./g)) yield ["unescape a dot", changed(index, index + 2, ".")];
  if (!/^\[[^\]]+\]$/.test(pattern)) return;
  for (const { 0: one, index } of pattern.slice(1, -1).matchAll(/\\.|./g)) {
    yield ["drop a denied character", changed(index + 1, index + 1 + one.length)];
  }
}

/** The changes to what a person is shown, for a node inside the argument of `interrupt`. */
function* shown(node, text, ancestors, fields) {
  const [owner, parent] = ancestors.slice(-3, -1);
  const isValue = parent.type === "TemplateLiteral" || (parent.type === "Property" && parent.value === node);
  if (!isValue || !["Identifier", "MemberExpression"].includes(node.type)) return;
  const key = parent.shorthand ? `${text(node)}: ` : "";
  if (/\bargs$/.test(text(node))) {
    for (const field of fields) {
      const rest = fields.filter((other) => other !== field).map((other) => `${other}: ${text(node)}.${other}`);
      yield ["hide a field", `${key}{ ${rest.join(", ")} }`];
      yield ["cut a field short", `${key}{ ...${text(node)}, ${field}: ${text(node)}.${field}.slice(0, 80) }`];
    }
  } else if (fields.includes(node.property?.name)) {
    if (parent.type === "TemplateLiteral") yield ["hide a field", '""'];
    else {
      const rest = owner.properties.filter((other) => other !== parent).map(text);
      yield ["hide a field", `{ ${rest.join(", ")} }`, owner];
    }
    yield ["cut a field short", `${text(node)}.slice(0, 80)`];
  }
}

const BY_TYPE = {
  *LogicalExpression({ left, right, operator }, text) {
    yield ["drop an operand", text(left)];
    yield ["drop an operand", text(right)];
    if (operator === "??") return;
    const other = operator === "&&" ? "||" : "&&";
    yield [`${operator} to ${other}`, `(${text(left)} ${other} ${text(right)})`];
  },
  *IfStatement(node, text) {
    const kind = /\banswer\.type === "(\w+)"/.exec(text(node.test))?.[1];
    yield [kind === "edit" ? "ignore the edit" : kind ? "forget an answer" : "drop an if", ""];
    yield ["negate a test", `!(${text(node.test)})`, node.test];
  },
  *ConditionalExpression({ consequent, alternate }, text) {
    yield ["drop a test", text(consequent)];
    yield ["drop a test", text(alternate)];
  },
  *ExpressionStatement() {
    // The statement may be the whole body of an `if`, which needs one.
    yield ["drop a statement", ";"];
  },
  *AssignmentExpression({ left, right, operator }, text) {
    if (operator === "+=") yield ["+= to =", `${text(left)} = ${text(right)}`];
  },
  *UnaryExpression({ operator, argument }, text) {
    if (operator === "!") yield ["drop a negation", `(${text(argument)})`];
  },
  *BinaryExpression(node, text) {
    const [left, right, operator] = [text(node.left), text(node.right), node.operator];
    if (FLIPPED[operator]) yield ["flip a comparison", `${left} ${FLIPPED[operator]} ${right}`];
    if (BOUNDARY[operator]) yield [`${operator} to ${BOUNDARY[operator]}`, `${left} ${BOUNDARY[operator]} ${right}`];
    if (operator === "+") for (const term of [left, right]) yield ["drop a term", term];
    if (operator !== "===" && operator !== "!==") return;
    const not = operator === "!==" ? "!" : "";
    yield ["test only that it is there", `${not || "!!"}${left}`];
    if (["number", "boolean"].includes(typeof node.right.value)) return;
    yield ["accept an absent value", `${not}(${left} === undefined || ${left} === ${right})`];
    for (const method of ["startsWith", "endsWith", "includes"]) {
      yield [`${operator} to ${method}`, `${not}${left}.${method}(${right})`];
    }
  },
  *CallExpression({ callee, arguments: given }, text) {
    if (callee.name === "proceed" && given.length > 0) yield ["drop the update of the state", "proceed()"];
    if (callee.type !== "MemberExpression") return;
    const [object, method] = [text(callee.object), callee.property.name];
    for (const other of Object.hasOwn(METHODS, method) ? METHODS[method] : []) {
      yield [`${method} to ${other}`, `${object}.${other}(${given.map(text).join(", ")})`];
    }
    if (NORMALISING.includes(method)) yield ["drop a normalising call", object];
    if (method === "normalize") yield ["drop a normalising call", text(given[0])];
    if (OVER_LISTS.includes(method)) yield ["only the first item", `${object}.slice(0, 1)`, callee.object];
  },
  *ForOfStatement({ right }, text) {
    yield ["only the first item", `${text(right)}.slice(0, 1)`, right];
  },
  *Literal({ value, regex }) {
    if (regex) yield* patterns(regex);
    if (typeof value === "boolean") yield ["flip a boolean", String(!value)];
    if (typeof value === "number") {
      yield ["a number + 1", String(value + 1)];
      yield ["a number times 10", String(value * 10)];
    }
    if (typeof value !== "string" || value.length < 2) return;
    if (value.endsWith("/")) yield ["drop a trailing slash", JSON.stringify(value.slice(0, -1))];
    if (/^[@.]/.test(value)) yield ["drop a leading sign", JSON.stringify(value.slice(1))];
  },
};

export function* mutationsOf(node, text, ancestors, fields) {
  yield* BY_TYPE[node.type]?.(node, text) ?? [];
  if (ancestors.some((one) => one !== node && one.callee?.name === "interrupt")) {
    yield* shown(node, text, ancestors, fields);
  }
}
