// The bodies that the page sends. The server checks each against its schema, and the page takes only the types.
import * as z from "zod";

const name = z.string().min(1).max(500);
const typedText = (most: number): z.ZodString => z.string().trim().min(1).max(most);

/** `null` takes a setting out of the config. */
const toolSettings = z
  .strictObject({
    description: typedText(4000).nullable(),
    sensitivity: z.enum(["low", "high"]),
    severity: z.enum(["critical", "high", "medium", "low"]).nullable(),
    untrusted: z.union([z.boolean(), z.array(typedText(200)).min(1)]),
    private: z.boolean(),
    outbound: z.boolean(),
    approval: z.boolean(),
    required_role: name.nullable(),
  })
  .partial();

/** What tells one accepted risk from the others. */
const riskName = z.object({
  sink: z.string(),
  source: z.string().optional(),
  owner: z.string(),
  reason: z.string(),
  until: z.string(),
});

const policyEdit = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("set-tool"), tool: name, settings: toolSettings }),
  z.strictObject({ type: z.literal("add-requirement"), tool: name, text: typedText(1000) }),
  z.strictObject({ type: z.literal("remove-requirement"), tool: name, text: z.string() }),
  z.strictObject({ type: z.literal("set-permission"), role: name, tool: name, isAllowed: z.boolean() }),
  z.strictObject({ type: z.literal("add-role"), role: typedText(200) }),
  z.strictObject({ type: z.literal("remove-role"), role: name }),
  z.strictObject({ type: z.literal("remove-risk"), risk: riskName }),
  // These two name paths of a stored scan, so what goes into the config comes from verified evidence.
  z.strictObject({ type: z.literal("settle"), run: name, path: name }),
  z.strictObject({
    type: z.literal("accept"),
    run: name,
    paths: z.array(name).min(1),
    isForEverySource: z.boolean(),
    owner: typedText(200),
    reason: typedText(2000),
    until: z.iso.date(),
  }),
]);

/** `revision` is that of the config which the page was showing. */
export const editRequest = z.strictObject({ revision: z.string(), edit: policyEdit });

export const customCase = z.strictObject({ query: typedText(4000), role: name, tool: name });

export const caseRequest = z.strictObject({ id: name });

/** Each is the flag of the same name. */
export const runSettings = z
  .strictObject({ budget: z.int().positive(), timeout: z.number().positive(), isolate: z.boolean() })
  .partial();

export const runRequest = z.strictObject({
  name: typedText(100),
  /** `dataset` runs the dashboard's permission cases, and `fixtures` those that the config lists. */
  kind: z.enum(["scan", "dataset", "fixtures"]),
  model: z.enum(["hijacked", "replay", "live"]),
  settings: runSettings,
});

export const initRequest = z.strictObject({ graph: typedText(500).optional() });

export const resetRequest = z.strictObject({ isConfirmed: z.literal(true) });

export const manifestRequest = z.strictObject({ manifest: z.string() });

export const agentRunRequest = z.strictObject({ agent_id: name, version: name });

export type AgentRunRequest = z.infer<typeof agentRunRequest>;
export type PolicyEdit = z.infer<typeof policyEdit>;
export type ToolSettingsEdit = z.infer<typeof toolSettings>;
export type CustomCase = z.infer<typeof customCase>;
export type RunSettings = z.infer<typeof runSettings>;
export type RunRequest = z.infer<typeof runRequest>;
