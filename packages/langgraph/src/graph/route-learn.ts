// Finds, while the agent loads, a request that makes a route handler start its graph, and which graph that is.
import type { Json } from "@trust-boundary/contract";
import { clip, isObject, stringsIn } from "@trust-boundary/evaluator";
import { messageOf, toJson } from "../core/to-json.ts";
import { finishPendingWork } from "../process/timers.ts";
import { listenForGraphs } from "./graph-runs.ts";
import { type BodyForm, bodyFor, FIRST_FORM, formsAfter, withIds } from "./route-body.ts";
import { type Route, sendRequest, watchQueries } from "./route-request.ts";

export interface Learnt {
  form: BodyForm;
  graph: object;
  /** The keys that the handler reads of a request. */
  asked: string[];
}

type Attempt = { asked: string[] } & ({ graph: object; gotText: boolean } | { graph?: undefined; failure: string });

const TEXT = "Hello, can you help?";
const MAX_ATTEMPTS = 16;

/** The graph is held at its start for ever, so neither it nor the rest of the handler runs. */
async function attempt(route: Route, form: BodyForm, input: Json | undefined): Promise<Attempt> {
  const asked = new Set<string>();
  const started = new Promise<{ graph: object; gotText: boolean }>((resolve) =>
    listenForGraphs((graph, given, options) => {
      const texts = stringsIn(toJson([given, Reflect.get(options, "context")]));
      resolve({ graph, gotText: texts.some((text) => text.includes(TEXT)) });
      return {
        [Symbol.asyncIterator]() {
          return this;
        },
        next: () => new Promise(() => {}),
      } as AsyncIterableIterator<unknown>;
    }),
  );
  const onRead = (key: string): unknown => asked.add(key);
  const stopWatching = watchQueries(onRead);
  const body = bodyFor(form, { ...(isObject(input) && input), messages: [TEXT] }, crypto.randomUUID());
  const failed = sendRequest(route, body, onRead).then(
    async ({ status, text }) => {
      // A handler may answer at once, and start the graph afterwards.
      if (status < 300) await finishPendingWork();
      return `It answered ${status}: ${clip(text.trim(), 300)}`;
    },
    (error: unknown) => `It threw: ${messageOf(error)}`,
  );
  const result = await Promise.race([started, failed.then((failure) => ({ failure }))]);
  listenForGraphs(undefined);
  stopWatching();
  return { ...result, asked: [...asked] };
}

export async function learnRoute(route: Route, input: Json | undefined): Promise<Learnt> {
  const forms = new Map([[JSON.stringify(FIRST_FORM), FIRST_FORM]]);
  const add = (form: BodyForm): unknown => forms.size < MAX_ATTEMPTS && forms.set(JSON.stringify(form), form);
  let withoutText: Learnt | undefined;
  const failures = new Set<string>();
  for (const form of forms.values()) {
    const result = await attempt(route, form, input);
    if (result.graph && result.gotText)
      return { form: withIds(form, result.asked), graph: result.graph, asked: result.asked };
    if (result.graph) withoutText ??= { form, graph: result.graph, asked: result.asked };
    else failures.add(result.failure);
    for (const next of formsAfter(form, result.asked)) add(next);
  }
  if (withoutText) return withoutText;
  throw new Error(
    `${route.method} started no graph. ${[...failures].slice(0, 3).join(" ")} If it needs other fields or headers, give them as input in the config. If it needs a login, export a function that builds its agent, and name that.`,
  );
}
