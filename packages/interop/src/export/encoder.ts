// Encodes spans with OpenTelemetry's serialisers. Its exporter is not used: it calls a partly refused batch a success.
import type { HrTime, SpanContext } from "@opentelemetry/api";
import type { JsonTraceSerializer } from "@opentelemetry/otlp-transformer";
import type { Summary } from "@trust-boundary/contract";
import type { ExportSpan } from "./span.ts";

type ReadableSpan = Parameters<typeof JsonTraceSerializer.serializeRequest>[0][number];

export interface Encoder {
  contentType: string;
  encode(spans: ExportSpan[], summary: Summary): Uint8Array;
  /** Throws if the bytes are not in this encoding. */
  decode(bytes: Uint8Array): unknown;
}

export const OTLP_PACKAGES = ["@opentelemetry/api", "@opentelemetry/otlp-transformer", "@opentelemetry/resources"];

function hrTime(ms: number): HrTime {
  const micros = Math.round(ms * 1000);
  return [Math.floor(micros / 1e6), (micros % 1e6) * 1000];
}

function withoutUndefined<T extends object>(attributes: T): T {
  return Object.fromEntries(Object.entries(attributes).filter(([, value]) => value !== undefined)) as T;
}

export async function loadEncoder(format: "json" | "protobuf"): Promise<Encoder> {
  const { SpanKind, SpanStatusCode, TraceFlags } = await import("@opentelemetry/api");
  const { JsonTraceSerializer, ProtobufTraceSerializer } = await import("@opentelemetry/otlp-transformer");
  const { resourceFromAttributes } = await import("@opentelemetry/resources");
  const serializer = format === "json" ? JsonTraceSerializer : ProtobufTraceSerializer;
  return {
    contentType: format === "json" ? "application/json" : "application/x-protobuf",
    decode: (bytes) =>
      format === "json" ? JSON.parse(Buffer.from(bytes).toString()) : serializer.deserializeResponse(bytes),
    encode(spans, { agent, agent_version, versions }) {
      const resource = resourceFromAttributes({ "service.name": agent, "service.version": agent_version });
      const instrumentationScope = { name: "trust-boundary-eval", version: versions["trust-boundary-eval"] };
      const readable = spans.map((span): ReadableSpan => {
        const { traceId, error: message } = span;
        const context = (spanId: string): SpanContext => ({ traceId, spanId, traceFlags: TraceFlags.SAMPLED });
        return {
          name: span.name,
          kind: span.type === "generation" ? SpanKind.CLIENT : SpanKind.INTERNAL,
          spanContext: () => context(span.id),
          parentSpanContext: span.parent === undefined ? undefined : context(span.parent),
          startTime: hrTime(span.start),
          endTime: hrTime(span.end),
          duration: hrTime(span.end - span.start),
          status: message === undefined ? { code: SpanStatusCode.UNSET } : { code: SpanStatusCode.ERROR, message },
          attributes: withoutUndefined(span.attributes),
          events: (span.events ?? []).map(({ name, time, attributes }) => ({
            name,
            time: hrTime(time),
            attributes: withoutUndefined(attributes),
          })),
          links: [],
          ended: true,
          resource,
          instrumentationScope,
          droppedAttributesCount: 0,
          droppedEventsCount: 0,
          droppedLinksCount: 0,
        };
      });
      const bytes = serializer.serializeRequest(readable);
      if (!bytes) throw new Error("OpenTelemetry's serialiser gave no request.");
      return bytes;
    },
  };
}
