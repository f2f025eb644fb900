# For a spec repository: checks every spec, and evaluates each agent revision that a push added or changed.
# To use it, change DATASET and the key, and commit a package.json and lockfile that have trust-boundary-eval,
# @langchain/core, @langchain/langgraph and your providers' clients.
name: Evaluate changed agents

on:
  push:
    branches: [main]

permissions:
  contents: read

env:
  DATASET: bookings@1

jobs:
  evaluate:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: 22
          cache: npm
      - run: npm ci --ignore-scripts
      - name: Check every spec
        run: npx --no -- trust-boundary evaluate --validate --config-repo . --config-revision "$GITHUB_SHA"
      - name: Evaluate the revisions that changed
        shell: bash
        env:
          BEFORE: ${{ github.event.before }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
        run: |
          # A first push or a forced one has no earlier commit here, so every revision counts as changed.
          git cat-file -e "$BEFORE^{commit}" 2>/dev/null || BEFORE=$(git hash-object -t tree /dev/null)
          changed=$(git diff --name-only --no-renames --diff-filter=d "$BEFORE" "$GITHUB_SHA" -- 'agents/*/revisions/*.yaml')
          status=0
          while IFS=/ read -r _ id _ file; do
            [[ $file =~ ^0*([0-9]+)\.yaml$ ]] || continue
            agent="$id@${BASH_REMATCH[1]}"
            npx --no -- trust-boundary evaluate --config-repo . --config-revision "$GITHUB_SHA" \
              --agent "$agent" --dataset "$DATASET" --run-id "$GITHUB_RUN_ID-$agent" --max-calls 500 \
              --out "artifacts/$agent" --output "artifacts/$agent.json" --recordings artifacts/recordings \
              </dev/null || status=1
          done <<<"$changed"
          exit "$status"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: evaluations
          path: artifacts
          if-no-files-found: ignore
