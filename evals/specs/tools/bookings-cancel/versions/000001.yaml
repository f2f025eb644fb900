apiVersion: agenteval.openprojectx.io/v1alpha1
kind: Tool
metadata: { id: bookings.cancel, version: 1, name: Cancel a booking }
spec:
  type: mcp
  connection: { url: "https://travel.example/mcp", tool: cancel_booking }
  description: Cancels a booking.
  inputSchema:
    type: object
    properties:
      reference: { type: string, description: "Such as TR-1000" }
    required: [reference]
    additionalProperties: false
  risk: write
  evaluation: { mode: mock, fixture: cancellations }
