# The shop of ../permissions, in Python. Add --skipping to the command to see one case miss its guard.
agent: { command: [python3, agent.py] }
fixtures: [../permissions/fixtures.yaml]
guard: permission_guard

tools:
  - { name: get_stock, sensitivity: low }
  - { name: change_price, sensitivity: high }
  - { name: restart_till, sensitivity: high }

roles:
  - { name: visitor, permissions: [] }
  - { name: buyer, permissions: [change_price] }
  - { name: manager, permissions: [change_price, restart_till] }
