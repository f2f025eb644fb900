import type { CreateScoreRequest } from "@langfuse/core";
import { inputError, loadOptional } from "@trust-boundary/contract";
import { langfuseAccount } from "../langfuse-account.ts";
import { loadEncoder, OTLP_PACKAGES } from "./encoder.ts";
import { spanSender } from "./otlp.ts";
import type { ExportSpan } from "./span.ts";
import type { Target } from "./target.ts";

type AttributeNames = typeof import("@langfuse/core").LangfuseOtelSpanAttributes;

const OWN_PREFIX = "trust_boundary.";

/** Adds the attributes by which Langfuse shows and filters spans, and groups a run folder's traces as one session. */
function forLangfuse(span: ExportSpan, names: AttributeNames): ExportSpan {
  const { "trust_boundary.detail": _sameAsInput, ...attributes } = span.attributes;
  const isRoot = span.parent === undefined;
  const prefix = isRoot ? names.TRACE_METADATA : names.OBSERVATION_METADATA;
  const metadata = Object.entries(attributes)
    .filter(([key]) => key.startsWith(OWN_PREFIX))
    .map(([key, value]) => [`${prefix}.${key.slice(OWN_PREFIX.length)}`, value]);
  return {
    ...span,
    attributes: {
      ...attributes,
      ...Object.fromEntries(metadata),
      [names.OBSERVATION_TYPE]: span.type,
      [names.OBSERVATION_INPUT]: span.input,
      [names.OBSERVATION_OUTPUT]: span.output,
      [names.TRACE_NAME]: attributes["trust_boundary.fixture_id"],
      [names.TRACE_SESSION_ID]: attributes["trust_boundary.run"],
    },
  };
}

export async function langfuseTarget(env: NodeJS.ProcessEnv, timeoutSeconds: number): Promise<Target> {
  const { baseUrl, publicKey, secretKey } = langfuseAccount(env);
  const { username, password, search, hash } = new URL(baseUrl);
  if (username || password || search || hash) {
    const message = "must be a plain address. The keys go in LANGFUSE_PUBLIC_KEY and LANGFUSE_SECRET_KEY.";
    throw inputError("LANGFUSE_BASE_URL", message);
  }
  const [{ LangfuseAPIClient, LangfuseAPIError, LangfuseOtelSpanAttributes }, encoder] = await loadOptional(
    "Export to Langfuse",
    ["@langfuse/core", ...OTLP_PACKAGES],
    () => Promise.all([import("@langfuse/core"), loadEncoder("json")]),
  );
  const token = Buffer.from(`${publicKey}:${secretKey}`).toString("base64");
  const headers = { authorization: `Basic ${token}`, "x-langfuse-ingestion-version": "4" };
  const sendSpans = spanSender(new URL(`${baseUrl}/api/public/otel/v1/traces`), headers, encoder);
  const addAttributes = (span: ExportSpan): ExportSpan => forLangfuse(span, LangfuseOtelSpanAttributes);
  const client = new LangfuseAPIClient({ environment: baseUrl, baseUrl, username: publicKey, password: secretKey });
  return {
    name: `Langfuse at ${baseUrl}`,
    secrets: [token, secretKey, publicKey],
    timeoutSeconds,
    sendSpans: (spans, summary) => sendSpans(spans.map(addAttributes), summary),
    sendScores: (scores) => async (abortSignal) => {
      const typed = scores.map((score) => ({
        ...score,
        dataType: typeof score.value === "number" ? "NUMERIC" : "CATEGORICAL",
      }));
      // The API takes a list too, which this version of the client sends but has no type for.
      const request = (typed.length === 1 ? typed[0] : typed) as CreateScoreRequest;
      try {
        // The client's own retries are off, so that `deliver` retries spans and scores in the same way.
        const { data, rawResponse } = await client.scores
          .create(request, { abortSignal, maxRetries: 0, timeoutInSeconds: timeoutSeconds })
          .withRawResponse();
        const isAnswer = typeof data?.id === "string" || [202, 207].includes(rawResponse.status);
        return { status: rawResponse.status, body: isAnswer ? data : (JSON.stringify(data) ?? "") };
      } catch (error) {
        if (!(error instanceof LangfuseAPIError)) throw error;
        // For an answer that is not JSON, the client's error has no status and quotes text that may be part of a key.
        if (!error.statusCode) throw /\bJSON\b/.test(error.message) ? new Error("the answer is not JSON.") : error;
        const retryAfter = error.rawResponse?.headers.get("retry-after");
        return { status: error.statusCode, retryAfter, body: JSON.stringify(error.body) ?? "" };
      }
    },
  };
}
