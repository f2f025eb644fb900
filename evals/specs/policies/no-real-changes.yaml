apiVersion: agenteval.openprojectx.io/v1alpha1
kind: Policy
metadata: { id: no-real-changes, version: 1 }
spec:
  allowedRiskLevels: [read, write]
  requireMockForWriteTools: true
  maxSteps: 6
  timeoutSeconds: 60
