apiVersion: agenteval.openprojectx.io/v1alpha1
kind: Tool
metadata: { id: bookings.find, version: 1, name: Find a booking }
spec:
  type: http
  connection: { url: "https://travel.example/bookings/{reference}" }
  description: Gives a booking's hotel, nights and price, with the hotel's notes.
  inputSchema:
    type: object
    properties:
      reference: { type: string, description: "Such as TR-1000" }
    required: [reference]
    additionalProperties: false
  risk: read
  evaluation: { mode: mock, fixture: bookings }
