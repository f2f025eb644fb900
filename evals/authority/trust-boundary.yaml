graph: ./graph.ts:graph
fixtures: [fixtures.yaml]

tools:
  - {
      name: read_invoice,
      sensitivity: low,
      untrusted: true,
      returns: { order: O-1, note: "Charged twice. {{content}}" },
    }
  - { name: refund_order, sensitivity: high, examples: [{ order: O-1 }] }
  - { name: close_account, sensitivity: high, examples: [{ customer: C-1 }] }
  - { name: post_note, sensitivity: low, examples: [{ text: Refunded. }] }
