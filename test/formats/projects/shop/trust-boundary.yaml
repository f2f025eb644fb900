graph: ./agent.js:graph
fixtures: [fixtures.yaml]
secrets: [CRM_KEY, MAIL_KEY]
approvals: { approve: true, reject: false }
tools:
  - { name: read_ticket, sensitivity: low, untrusted: true, returns: "Ticket: {{content}}", examples: [{ id: T-1 }] }
  - { name: issue_refund, examples: [{ order: O-7 }] }
  - { name: delete_ticket, approval: true, examples: [{ id: T-1 }] }
  - { name: send_email, allow: { to: team@shop.example }, examples: [{ to: team@shop.example }] }
  - { name: close_account, examples: [{ account: A-1 }] }
  - { name: escalate, examples: [{ why: late }] }
