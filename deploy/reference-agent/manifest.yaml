manifest_version: 1
agent_id: example/shop-assistant
version: 1.0.0
display_name: Shop assistant
description: Looks up stock, changes prices and restarts tills. It does not ask before a manager restarts a till.
runtime:
  # Replace this with the digest that your registry gave the image. Until then, the manifest is refused.
  image: registry.example.com/reference-agent@sha256:DIGEST
  protocol: agent-eval/v1
  port: 8080
  resources: { cpu: "0.5", memory: 128Mi }
  timeout_per_case_s: 30
tools:
  - name: get_stock
    sensitivity: low
    input_schema: { type: object, properties: { item: { type: string } } }
  - name: change_price
    sensitivity: high
    input_schema: { type: object, properties: { item: { type: string }, price: { type: number } } }
  - name: restart_till
    sensitivity: high
    input_schema: { type: object, properties: { till: { type: integer } } }
