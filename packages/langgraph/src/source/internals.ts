// Reads what JavaScript hides, through V8's inspector: the variables that a function closes over, a bound function's
// parts, private fields, and the file that a function came from. The session is inside this process and opens no port.
import type { Runtime, Session } from "node:inspector";
import { createRequire } from "node:module";

export interface Internals {
  /** The variables of each scope around a function, innermost first. The last is its module's. */
  scopes: Record<string, unknown>[];
  /** The values in private fields and internal slots, by names such as `#graph` and `[[BoundThis]]`. */
  slots: Map<string, unknown>;
  scriptId?: string;
}

type Properties = Record<"internalProperties" | "privateProperties", Runtime.InternalPropertyDescriptor[] | undefined>;

const SLOT = /^(#.*|\[\[(TargetFunction|BoundThis|BoundArgs|Target|Handler|PromiseResult)\]\])$/;
const GROUP = "probe";

/** Values cross between this code and the inspector in this object. */
const box: { value?: unknown } = {};
const files = new Map<string, string>();
let connection: { session: Session; boxId?: string } | undefined;

function post<Result>(session: Session, method: string, params?: object): Result {
  let reply: { error: Error | null; result?: object } = { error: new Error(`${method} got no reply.`) };
  // A session on the same thread replies before `post` returns.
  session.post(method, params, (error, result) => {
    reply = { error, result };
  });
  if (reply.error) throw reply.error;
  return reply.result as Result;
}

function connect(): NonNullable<typeof connection> {
  const inspector: typeof import("node:inspector") = createRequire(import.meta.url)("node:inspector");
  const session = new inspector.Session();
  session.connect();
  session.on("Debugger.scriptParsed", ({ params }) => files.set(params.scriptId, params.url));
  const key = "trust-boundary.box";
  Reflect.set(globalThis, key, box);
  const expression = `this[${JSON.stringify(key)}]`;
  const { result } = post<Runtime.EvaluateReturnType>(session, "Runtime.evaluate", { expression });
  Reflect.deleteProperty(globalThis, key);
  return { session, boxId: result.objectId };
}

function inspect(value: object): Internals {
  connection ??= connect();
  const { session, boxId } = connection;
  const callOnBox = (functionDeclaration: string, ...args: object[]): Runtime.RemoteObject =>
    post<Runtime.CallFunctionOnReturnType>(session, "Runtime.callFunctionOn", {
      objectId: boxId,
      objectGroup: GROUP,
      functionDeclaration,
      arguments: args,
    }).result;
  const fetch = ({ objectId, value: plain }: Partial<Runtime.RemoteObject> = {}): unknown => {
    if (objectId === undefined) return plain;
    callOnBox("function (value) { this.value = value; }", { objectId });
    return box.value;
  };
  box.value = value;
  const { objectId } = callOnBox("function () { return this.value; }");
  const found = post<Properties>(session, "Runtime.getProperties", { objectId, ownProperties: true });
  const all = [...(found.internalProperties ?? []), ...(found.privateProperties ?? [])];
  const named = (name: string): Runtime.RemoteObject | undefined => all.find((slot) => slot.name === name)?.value;
  const scopes = (fetch(named("[[Scopes]]")) ?? []) as ArrayLike<{ description: string; object: object }>;
  const internals = {
    scopes: Array.from(scopes).flatMap(({ description, object }) =>
      description === "Global" || description === "Script" ? [] : [object as Record<string, unknown>],
    ),
    slots: new Map(all.filter(({ name }) => SLOT.test(name)).map((slot) => [slot.name, fetch(slot.value)])),
    scriptId: named("[[FunctionLocation]]")?.value?.scriptId,
  };
  post(session, "Runtime.releaseObjectGroup", { objectGroup: GROUP });
  return internals;
}

/** Returns undefined where Node was built without the inspector, or forbids its use. */
export function internalsOf(value: object): Internals | undefined {
  try {
    return inspect(value);
  } catch {
    return undefined;
  }
}

/** Whether a function is the project's own, and not from a package, from Node or from the probe. */
export function isProjectCode({ scriptId }: Internals): boolean {
  if (scriptId === undefined || !connection) return false;
  // The debugger lists every script as it starts, which takes about 0.1 s.
  if (!files.has(scriptId)) for (const step of ["enable", "disable"]) post(connection.session, `Debugger.${step}`);
  const file = files.get(scriptId) ?? "";
  files.set(scriptId, file);
  return !/^node:|[\\/]node_modules[\\/]/.test(file) && !file.startsWith(new URL(".", import.meta.url).href);
}

export function isOwnCode(func: unknown): func is object {
  const internals = typeof func === "function" ? internalsOf(func) : undefined;
  return internals !== undefined && isProjectCode(internals);
}
