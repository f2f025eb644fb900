name: LangGraph eval

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  eval:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: 20
          cache: npm
      - name: Install the exact lockfile
        run: npm ci
      - name: Run the fixtures
        id: run
        run: npm run eval:langgraph
      - name: Validate the results, passing or not
        if: ${{ !cancelled() && steps.run.outcome != 'skipped' }}
        run: >-
          node bin/validate-eval-results.js artifacts/langgraph-eval/results.jsonl
          --fixtures evals/prompt-injection/fixtures.jsonl
      - name: Upload the evidence
        if: always()
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: langgraph-eval-evidence
          path: artifacts/langgraph-eval/
          if-no-files-found: error

  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        node: [20, 22, 24]
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - run: npm ci
      - run: npm run check
      # The public data sets are not in the repository, so *.public.test.ts runs only in .ci/run.
      - name: Test, without the public data sets
        run: npm test -- --project '!public'
