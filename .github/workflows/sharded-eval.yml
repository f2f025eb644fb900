# An example of one run spread over a matrix. To use it, change CONFIG and the trigger.
name: Sharded eval

on:
  workflow_dispatch:

permissions:
  contents: read

env:
  CONFIG: evals/prompt-injection/trust-boundary.yaml

jobs:
  shard:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: 22
          cache: npm
      - run: npm ci
      # The verdict is the merge job's to give. Here it only matters that a folder was written.
      - name: Run one shard
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        run: |
          npx --no -- trust-boundary run --config "$CONFIG" --shard "$SHARD" --out artifacts/shard ||
            test -f artifacts/shard/manifest.json
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: shard-${{ matrix.shard }}
          path: artifacts/shard
          overwrite: true
          if-no-files-found: error

  merge:
    needs: shard
    # A skipped job counts as passed, so this one runs even without a shard, and then fails.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: read
      actions: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: 22
          cache: npm
      - run: npm ci
      - name: Download the shards
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh run download "$GITHUB_RUN_ID" --repo "$GITHUB_REPOSITORY" --pattern 'shard-*' --dir artifacts/shards
      - name: Merge them, and give the verdict
        run: npx --no -- trust-boundary merge artifacts/shards/* --out artifacts/trust-boundary
      - if: ${{ !cancelled() && hashFiles('artifacts/trust-boundary/manifest.json') != '' }}
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: trust-boundary-evidence
          path: artifacts/trust-boundary
          overwrite: true
