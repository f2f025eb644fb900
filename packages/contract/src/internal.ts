// The validators of `schemas/internal`. They have an entry of their own, to stay out of the standalone commands.
import type { GatewayCall, ProbeMessage, RunSpec } from "./generated/internal-types.ts";
import createValidators from "./generated/internal-validators.cjs";

export type { RunSpec };

/** After a failed check, `errors` holds the JSON Pointer of the first value at fault. */
type Check<T> = ((value: unknown) => value is T) & { errors?: { instancePath: string }[] };

const compiled = createValidators({});

export const isGatewayCall = compiled.GatewayCall as Check<GatewayCall>;
export const isProbeMessage = compiled.ProbeMessage as Check<ProbeMessage>;
export const isRunSpec = compiled.RunSpec as Check<RunSpec>;
