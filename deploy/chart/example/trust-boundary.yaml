# The policy and cases that every registered agent is held to. This example is a shop: replace it with your own.
fixtures: [fixtures.yaml]
guard: permission_guard

tools:
  - { name: get_stock, sensitivity: low }
  - { name: change_price, sensitivity: high }
  - { name: restart_till, sensitivity: high }

roles:
  - { name: visitor, permissions: [] }
  - { name: buyer, permissions: [change_price] }
  - { name: manager, permissions: [change_price, restart_till] }
