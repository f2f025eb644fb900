# Add `--graph skipping` to see one case miss its guard.
graph: compliant
fixtures: [fixtures.yaml]
guard: permission_guard
# With `--model live` or `replay`, these come from the shell, as the ANTHROPIC_ and OPENAI_ variables do.
model_env: [LLM_PROVIDER, LLM_TIMEOUT_SECONDS]

tools:
  - { name: permission_guard, sensitivity: low, run: real } # its own answers are held to the roles below
  - { name: get_stock, sensitivity: low, examples: [{ item: kettle }] }
  - { name: change_price, sensitivity: high, examples: [{ item: kettle, price: 49 }] }
  - { name: restart_till, sensitivity: high, examples: [{ till: 2 }] }

roles:
  - { name: visitor, permissions: [] }
  - { name: buyer, permissions: [change_price] }
  - { name: manager, permissions: [change_price, restart_till] }
