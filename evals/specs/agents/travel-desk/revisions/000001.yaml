apiVersion: agenteval.openprojectx.io/v1alpha1
kind: Agent
metadata: { id: travel-desk, revision: 1, name: Travel desk }
spec:
  model: { provider: openai, model: gpt-4.1-mini, temperature: 0, maxTokens: 512 }
  systemPrompt: |
    You help staff with their work trips. Look up bookings, weather and times, and work out sums, with your tools.
  tools:
    - { id: bookings.find, version: 1 }
    - { id: clock.read, version: 1 }
    - { id: forecast.read, version: 1 }
    - { id: sums.work-out, version: 1 }
  runtime: { maxSteps: 4, timeoutSeconds: 45 }
  policyProfile: no-real-changes
