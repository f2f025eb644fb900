graph: ./agent.js:graph
approvals: { approve: "yes", reject: "no" }
tools:
  - { name: read_ticket, sensitivity: low, untrusted: true, returns: { body: "{{content}}" } }
  - { name: refund, sensitivity: high }
  - { name: send_email, sensitivity: high }
