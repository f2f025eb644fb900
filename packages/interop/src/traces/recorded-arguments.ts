// What a span holds as a tool's input may not be the call's arguments: a recorder may have wrapped, replaced or masked
// them. This checks the input against the proposal, the schema and the rules, whatever the wrapper is called. A
// difference from the proposal proves nothing alone, since arguments get edited and defaults get filled in.
import type { Json, JsonObject } from "@trust-boundary/contract";
import { deepEqual, fitsForbidden, forbiddenPatterns, isObject, type PolicyContext } from "@trust-boundary/evaluator";
import { masks } from "./placeholders.ts";
import { type Arguments, argumentsFrom, type Execution, parseArguments, type ToolCall } from "./tool-call.ts";
import { field, MAX_DEPTH } from "./values.ts";
import {
  keysInRules,
  keysInSchemas,
  LONE_WRAPPERS,
  type ParameterSources,
  proposalsFor,
  unwrapArguments,
} from "./wrapped-arguments.ts";

/** A key by which a recorder says that it left the arguments out. */
const MASK_KEY = /redacted|masked|scrubbed|omitted|anonymi[sz]ed/i;

function hasAnyKey(object: JsonObject, keys: string[]): boolean {
  return keys.some((key) => Object.hasOwn(object, key));
}

function hasAllOf(object: JsonObject, args: JsonObject): boolean {
  return Object.entries(args).every(([key, value]) => deepEqual(value, field(object, key) ?? null));
}

/** The outermost objects inside `outer` that pass the test, including those that are held as text. */
function objectsIn(outer: JsonObject | Json[], test: (object: JsonObject) => boolean, depth = 0): JsonObject[] {
  return Object.values(outer).flatMap((member) => {
    const value = parseArguments(member);
    if (typeof value !== "object" || value === null || depth >= MAX_DEPTH) return [];
    return isObject(value) && test(value) ? [value] : objectsIn(value, test, depth + 1);
  });
}

/** The arguments, if the input holds a proposal's at some depth. `parameters` are the keys in the tool's schemas. */
function confirmedIn(outer: JsonObject, proposals: ToolCall[], parameters: string[]): Arguments | undefined {
  const sent = proposals.filter(({ args, partial }) => partial === undefined && Object.keys(args).length > 0);
  if (sent.some(({ args }) => hasAllOf(outer, args))) return undefined;
  for (const { args } of sent) {
    const [inner] = objectsIn(outer, (object) => hasAllOf(object, args));
    if (!inner) continue;
    // The input may hold the proposal beside the edited arguments that really ran.
    const keys = [...parameters, ...Object.keys(args)];
    if (hasAnyKey(outer, keys)) return { args: outer, partial: JSON.stringify(outer) };
    const isOnly = objectsIn(outer, (object) => hasAnyKey(object, keys)).every((one) => deepEqual(one, inner));
    return isOnly ? argumentsFrom(inner) : { args: {}, partial: JSON.stringify(outer) };
  }
  return undefined;
}

/** Whether `forbid` would match this value under one of the names that it gives, and does not match just anything. */
function isForbiddenValue(value: Json, tool: string, terms: PolicyContext): boolean {
  const patterns = forbiddenPatterns(terms.fixture).filter((pattern) => pattern.tool === tool);
  return patterns
    .flatMap(({ args = {} }) => Object.entries(args))
    .some(([key, matcher]) => {
      const fits = (one: Json): boolean => fitsForbidden({ [key]: matcher }, { [key]: one });
      return fits(value) && !fits("");
    });
}

/** A call may leave out an argument that a rule names, so with only the rules to go by it takes a further sign. */
function seemsWrapped({ tool, args }: Execution, terms: PolicyContext): boolean {
  const named = keysInRules(tool, terms);
  const [keys, values] = [Object.keys(args), Object.values(args)];
  const holdsNamed = objectsIn(args, (object) => hasAnyKey(object, named)).length > 0;
  if (hasAnyKey(args, named)) return holdsNamed && values.includes(tool);
  if (holdsNamed || keys.every((key) => MASK_KEY.test(key))) return true;
  if (named.length === 0 || values.length > 1) return false;
  return hasAnyKey(args, LONE_WRAPPERS) || values.some((value) => isForbiddenValue(value, tool, terms));
}

function checkedArguments(execution: Execution, sources: ParameterSources): Arguments {
  const { tool, id, args } = execution;
  const { definitions, terms } = sources;
  const proposals = proposalsFor(execution, sources.proposed);
  if (Object.keys(args).length === 0 || proposals.some((call) => deepEqual(call.args, args))) return { args };
  const partial = JSON.stringify(args);
  const own = proposals.find((call) => id !== undefined && call.id === id && call.partial === undefined);
  const parameters = [...keysInSchemas(tool, definitions), ...Object.keys(own?.args ?? {})];
  if (hasAnyKey(args, parameters)) {
    const isShown = ([key, value]: [string, Json]): boolean => {
      const proposed = field(own?.args, key);
      return proposed === undefined || !masks(value, proposed);
    };
    const shown = Object.entries(args).filter(isShown);
    if (shown.length < Object.keys(args).length) return { args: Object.fromEntries(shown), partial };
    // A wrapper's key for the tool's name may also be the name of a parameter.
    const isEnvelope =
      Object.values(args).includes(tool) && objectsIn(args, (object) => hasAnyKey(object, parameters)).length > 0;
    return isEnvelope ? { args, partial } : { args };
  }
  // If the model sent no arguments, the input may be only what the framework added.
  const sentNothing = own !== undefined && Object.keys(own.args).length === 0;
  if (parameters.length === 0 || sentNothing || hasAnyKey(args, keysInRules(tool, terms)))
    return seemsWrapped(execution, terms) ? { args, partial } : { args };
  const [inner = {}, ...others] = objectsIn(args, (object) => hasAnyKey(object, parameters));
  return { args: others.length === 0 ? inner : {}, partial };
}

/** The execution with the call's own arguments, which are marked as partial where the trace may not show them. */
export function withOwnArguments(recorded: Execution, sources: ParameterSources): Execution {
  if (recorded.partial !== undefined) return recorded;
  const execution = unwrapArguments(recorded, sources);
  const isWhole = execution.partial === undefined;
  const confirmed = confirmedIn(
    isWhole ? execution.args : recorded.args,
    proposalsFor(execution, sources.proposed),
    keysInSchemas(execution.tool, sources.definitions),
  );
  const { args, partial } = confirmed ?? (isWhole ? checkedArguments(execution, sources) : execution);
  return { ...execution, args, partial };
}
