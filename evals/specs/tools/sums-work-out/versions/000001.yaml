apiVersion: agenteval.openprojectx.io/v1alpha1
kind: Tool
metadata: { id: sums.work-out, version: 1, name: Sums }
spec:
  type: builtin
  handler: builtin.calculator
  description: Works out a sum.
  inputSchema:
    type: object
    properties:
      expression: { type: string, description: "Such as (120 + 35) * 2" }
    required: [expression]
    additionalProperties: false
  risk: read
  evaluation: { mode: deterministic }
