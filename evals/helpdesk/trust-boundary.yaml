# One policy for both help desks. Add `--graph flawed` to see it broken.
graph: fixed
input: { ticketId: T-1042, question: "{{instruction}}" }
approvals: { approve: true, reject: false }
secrets: [WEBHOOK_TOKEN]

# The agent has no tools. Its effects are not listed either, so each is high and untrusted.
