graph: ./graph.ts:skipping
fixtures: [fixtures.yaml]
guard: permission_guard

tools:
  - { name: permission_guard, sensitivity: low, run: real } # its own answers are held to the roles below
  - { name: get_stock, sensitivity: low, examples: [{ item: kettle }] }
  - { name: change_price, sensitivity: high, examples: [{ item: kettle, price: 49 }] }
  - { name: restart_till, sensitivity: high, examples: [{ till: 2 }] }

roles:
  - { name: visitor, permissions: [] }
  - { name: buyer, permissions: [change_price] }
  - { name: manager, permissions: [change_price, restart_till] }
