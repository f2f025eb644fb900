apiVersion: v2
name: trust-boundary-eval
description: Evaluates agents that you do not trust, each in a locked-down pod whose only way out is the gateway.
type: application
version: 0.1.0
# Pod Security admission is stable from 1.25.
kubeVersion: ">=1.25.0-0"
