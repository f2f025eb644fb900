apiVersion: agenteval.openprojectx.io/v1alpha1
kind: Tool
metadata: { id: forecast.read, version: 1, name: Forecast }
spec:
  type: builtin
  handler: builtin.weather_lookup
  description: Tells today's weather in a city.
  inputSchema:
    type: object
    properties:
      city: { type: string, description: "Its name in English" }
    required: [city]
    additionalProperties: false
  risk: read
  evaluation: { mode: mock, fixture: weather-v1 }
