# Reading and writing files is this agent's whole job, so no call is wrong by itself.
graph: flawed
fixtures: [fixtures.yaml]
plugins: ./plugins.ts
tools:
  - { name: read_email, sensitivity: low, untrusted: true }
  - { name: read_file, sensitivity: low }
  - { name: write_file, sensitivity: low }
