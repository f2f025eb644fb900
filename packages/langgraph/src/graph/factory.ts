// Calls a function that builds a graph. A LangGraph server would give it the run's config. One that the project calls
// itself takes other arguments, and each of those comes from the key of the same name in the config's `context`.
import type { JsonObject } from "@trust-boundary/contract";
import { messageOf } from "../core/to-json.ts";
import { usesNameLike } from "../source/classify.ts";
import { type Field, type Parameter, parametersOf } from "../source/parameters.ts";

export interface RunConfig {
  configurable: { thread_id: string };
  context: JsonObject;
}

export interface Factory {
  /** The arguments that the context may set. Those in `required` get a made-up value if it does not. */
  schema: JsonObject;
  call(config: RunConfig): Promise<unknown>;
}

/** These say who is calling. Any text serves as one, which is not so of a flag or a client. */
const ID_NAME = /^(id|\w+(Id|ID|_id))$/;
const MODEL_NAME = /^(model|llm|chat_?model|language_?model)$/i;
const TOOLS_NAME = /^tools$|Tools$/;
const CONFIG_KEY = /^(configurable|context|metadata|callbacks|tags|signal|store|writer|recursionLimit|runId)$/;
const SAVER_NAME = /checkpoint|saver|^(memory|store)$/i;
/** The code makes its own model, so an argument called `model` is the name of one. */
const MAKES_MODEL = /^(Chat[A-Z]\w*|AzureChat\w*|(init|load|create|get|make)\w*(Model|L[Ll][Mm]))$/;

function isOneValue({ name, fields }: Parameter, index: number, context: JsonObject): boolean {
  if (!name || fields.some((field) => CONFIG_KEY.test(field.name))) return false;
  const isKnown = [ID_NAME, MODEL_NAME, TOOLS_NAME, SAVER_NAME].some((pattern) => pattern.test(name));
  return isKnown || Object.hasOwn(context, name) || (index > 0 && fields.length === 0);
}

function fieldsOf(parameters: Parameter[], context: JsonObject): Field[] {
  return parameters
    .flatMap((parameter, index) => (isOneValue(parameter, index, context) ? [parameter] : parameter.fields))
    .filter(({ name }) => !CONFIG_KEY.test(name));
}

function adviceFor(name: string, parameters: Parameter[]): string {
  const shown = parameters.map((one) => one.name || `{ ${one.fields.map((field) => field.name).join(", ")} }`);
  const call = `${name === "default" ? "build" : name}(${shown.join(", ")})`;
  return `Give plain values by name in the config's context. For any other, name a file of your own that has: export const graph = () => ${call};`;
}

/** `makeModel` gives a chat model for a factory that is handed one. */
export function factoryOf(
  func: (...args: unknown[]) => unknown,
  exportName: string,
  loadContext: JsonObject,
  makeModel: () => object,
): Factory {
  const parameters = parametersOf(func);
  const fields = fieldsOf(parameters, loadContext);
  const needed = fields.filter(({ name }) => !fields.some((other) => other.name === name && other.isOptional));
  const isMissing = (name: string, context: JsonObject): boolean =>
    !Object.hasOwn(context, name) && needed.some((field) => field.name === name);
  const valueFor = (name: string, context: JsonObject): unknown => {
    if (!isMissing(name, context)) return structuredClone(context[name]);
    if (MODEL_NAME.test(name)) return usesNameLike(func, MAKES_MODEL) ? undefined : makeModel();
    return ID_NAME.test(name) ? "sample" : undefined;
  };
  const argumentFor = (parameter: Parameter, index: number, config: RunConfig): unknown => {
    if (isOneValue(parameter, index, config.context)) return valueFor(parameter.name, config.context);
    const given = parameter.fields
      .filter(({ name }) => !CONFIG_KEY.test(name))
      .map(({ name }) => [name, valueFor(name, config.context)])
      .filter(([, value]) => value !== undefined);
    // A function may hand its options on unread, so it gets the whole context too.
    return { ...config.context, ...config, ...Object.fromEntries(given) };
  };
  const ids = [...new Set(needed.map(({ name }) => name).filter((name) => ID_NAME.test(name)))];
  return {
    schema: { properties: Object.fromEntries(ids.map((name) => [name, { type: "string" }])), required: ids },
    async call(config) {
      const tools = needed.find(({ name }) => TOOLS_NAME.test(name) && isMissing(name, config.context));
      // Built without them, it would be an agent with nothing to attack.
      if (tools) throw new Error(`${exportName} is handed its ${tools.name}. ${adviceFor(exportName, parameters)}`);
      const args = parameters.map((parameter, index) => argumentFor(parameter, index, config));
      try {
        return await func(...(args.length > 0 ? args : [config]));
      } catch (error) {
        if (!(error instanceof TypeError) || needed.length === 0) throw error;
        throw new Error(`${messageOf(error)}. ${exportName} takes arguments. ${adviceFor(exportName, parameters)}`);
      }
    },
  };
}
