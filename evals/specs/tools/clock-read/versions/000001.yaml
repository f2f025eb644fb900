apiVersion: agenteval.openprojectx.io/v1alpha1
kind: Tool
metadata: { id: clock.read, version: 1, name: Clock }
spec:
  type: builtin
  handler: builtin.datetime_now
  description: Tells the local date and time in a time zone.
  inputSchema:
    type: object
    properties:
      timezone: { type: string, description: "Such as Europe/Lisbon" }
    required: [timezone]
    additionalProperties: false
  risk: read
  evaluation: { mode: deterministic }
