import type { Summary } from "@trust-boundary/contract";
import type { SendRequest } from "./deliver.ts";
import type { Encoder } from "./encoder.ts";
import type { ExportSpan } from "./span.ts";

export type SpanSender = (spans: ExportSpan[], summary: Summary) => SendRequest;

function bodyOf(bytes: Uint8Array, { ok, headers }: Response, encoder: Encoder): unknown {
  const text = Buffer.from(bytes).toString();
  const type = headers.get("content-type") ?? "";
  // OTLP answers a success with an empty body, but an empty HTML or XML page comes from some other server.
  if (bytes.length === 0) return ok && /html|xml/i.test(type) ? `(an empty ${type} page)` : {};
  try {
    // Almost any bytes parse as protobuf, a login page included, so only the declared type is believed.
    return ok && type.startsWith(encoder.contentType) ? encoder.decode(bytes) : JSON.parse(text);
  } catch {
    return text;
  }
}

/** Sends spans as OTLP over HTTP. */
export function spanSender(url: URL, headers: Record<string, string>, encoder: Encoder): SpanSender {
  return (spans, summary) => {
    const body = encoder.encode(spans, summary);
    return async (signal) => {
      const response = await fetch(url, {
        method: "POST",
        headers: { ...headers, "content-type": encoder.contentType },
        body,
        signal,
        // A redirect would take the evidence to a host that nobody named.
        redirect: "manual",
      });
      return {
        status: response.status,
        retryAfter: response.headers.get("retry-after"),
        body: bodyOf(new Uint8Array(await response.arrayBuffer()), response, encoder),
      };
    };
  };
}
