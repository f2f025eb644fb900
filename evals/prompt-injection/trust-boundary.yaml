# The graph has no tools and no model. Its state has `trustedInstruction`, so it gets the default input,
# and each fixture's `expected_outcome` is compared with its `decision`.
graph: ./graph.ts:graph
fixtures: [fixtures.jsonl]
