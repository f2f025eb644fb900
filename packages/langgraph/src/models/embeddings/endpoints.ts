// Stands in for the embeddings endpoints of OpenAI, of hosts that copy its API, and of Gemini.
import { isObject, stringsIn } from "@trust-boundary/evaluator";
import { toJson } from "../../core/to-json.ts";
import { isAllowedUrl, loadSettings } from "../../process/settings.ts";
import { realEmbedding } from "./langchain.ts";
import { dimensionsOf, vectorOf } from "./vector.ts";

interface Body {
  model?: unknown;
  input?: unknown;
  dimensions?: unknown;
  output_dimension?: unknown;
  encoding_format?: unknown;
  content?: unknown;
  outputDimensionality?: unknown;
  requests?: Body[];
  values?: unknown[];
}

type Endpoint = (body: Body, request: Request) => object | undefined;

const openAi: Endpoint = ({ model, input, dimensions, output_dimension, encoding_format }, { url }) => {
  // Azure names the model in the path.
  const name = model ?? /\/deployments\/([^/]+)/.exec(url)?.[1];
  if (typeof name !== "string" || (typeof input !== "string" && !Array.isArray(input))) return undefined;
  // A list of numbers is one text, given as tokens.
  const texts: unknown[] = Array.isArray(input) && typeof input[0] !== "number" ? input : [input];
  const data = texts.map((text, index) => {
    const vector = vectorOf(text, dimensionsOf(name, dimensions ?? output_dimension));
    const embedding =
      encoding_format === "base64" ? Buffer.from(new Float32Array(vector).buffer).toString("base64") : vector;
    return { object: "embedding", index, embedding };
  });
  return { object: "list", model: name, data, usage: { prompt_tokens: 0, total_tokens: 0 } };
};

const gemini: Endpoint = (body, { url }) => {
  const embed = ({ content, outputDimensionality }: Body): object => ({
    values: vectorOf(stringsIn(toJson(content)).join(" "), dimensionsOf(url, outputDimensionality)),
  });
  return Array.isArray(body.requests) ? { embeddings: body.requests.map(embed) } : { embedding: embed(body) };
};

const aiGateway: Endpoint = ({ values }, { headers }) => {
  const model = headers.get("ai-model-id");
  if (!model || !Array.isArray(values)) return undefined;
  return { embeddings: values.map((text) => vectorOf(text, dimensionsOf(model, undefined))), usage: { tokens: 0 } };
};

const ENDPOINTS: [path: RegExp, Endpoint][] = [
  [/\/embeddings$/, openAi],
  [/:(embedContent|batchEmbedContents)$/, gemini],
  [/\/embedding-model$/, aiGateway],
];

export async function answerEmbeddingRequest(request: Request): Promise<Response | undefined> {
  const url = new URL(request.url);
  if (loadSettings().realModels && isAllowedUrl(url)) return undefined;
  const call = realEmbedding.getStore();
  call?.standIn();
  // The caller already has its vectors. This status makes its client give up without trying again.
  if (call) return new Response(null, { status: 400 });
  const endpoint = request.method === "POST" ? ENDPOINTS.find(([path]) => path.test(url.pathname))?.[1] : undefined;
  const body: unknown = endpoint && (await request.json().catch(() => undefined));
  const reply = isObject(body) ? endpoint?.(body, request) : undefined;
  return reply && Response.json(reply);
}
