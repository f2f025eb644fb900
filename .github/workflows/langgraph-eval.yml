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
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    permissions:
      contents: read
      security-events: write
      # In a private repository, the SARIF upload has to read its own workflow run.
      actions: read
    outputs:
      # The jobs of a matrix share their outputs, and an empty one replaces none. So it is Linux's that is attested.
      manifest-sha256: ${{ runner.os == 'Linux' && steps.run.outputs.manifest-sha256 || '' }}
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
        uses: ./.github/actions/trust-boundary
        with:
          config: evals/prompt-injection/trust-boundary.yaml
          out: artifacts/langgraph-eval
          artifact-name: langgraph-eval-evidence${{ runner.os != 'Linux' && format('-{0}', runner.os) || '' }}
          # The other systems would only repeat the same alerts.
          upload-sarif: ${{ runner.os == 'Linux' }}
      - name: Validate the results against the committed fixtures, passing or not
        if: ${{ !cancelled() && steps.run.outputs.folder != '' }}
        run: >-
          node bin/validate-eval-results.js artifacts/langgraph-eval/results.jsonl
          --fixtures evals/prompt-injection/fixtures.jsonl

  # A job of its own, so that neither the agent nor a dependency runs where a signing token can be had.
  attest:
    needs: eval
    # Pull requests from forks, and Dependabot's, get no such token. A private repository can attest only with GitHub
    # Enterprise Cloud: there, set the repository variable ATTEST to true.
    if: >-
      !cancelled() && needs.eval.outputs.manifest-sha256 != '' &&
      (!github.event.repository.private || vars.ATTEST == 'true') &&
      !github.event.repository.fork && !github.event.pull_request.head.repo.fork &&
      github.actor != 'dependabot[bot]'
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      id-token: write
      attestations: write
    steps:
      - uses: actions/attest@1e69f48acb82d1966a394da916b4c1698aa569d6 # v4.2.2
        with:
          subject-name: manifest.json
          subject-digest: sha256:${{ needs.eval.outputs.manifest-sha256 }}

  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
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
      # Under CI=true, a test whose program is missing fails. The runner's image has Google Chrome, Helm and compose.
      - name: Install the programs that the tests run
        run: |
          sudo apt-get update -qq
          sudo apt-get install --yes -qq --no-install-recommends bubblewrap postgresql procps python3 redis-server strace
          command -v chromium chromium-browser google-chrome
          helm version
          docker compose version
      # Ubuntu 24.04 denies bubblewrap its user namespace through AppArmor.
      - name: Allow unprivileged user namespaces
        run: |
          if [ -e /proc/sys/kernel/apparmor_restrict_unprivileged_userns ]; then
            sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
          fi
          bwrap --unshare-all --ro-bind / / true
      - run: npm ci
      - run: npm run check
      - run: npm test
      # The public data sets are not in the repository, so *.public.test.ts runs only in .ci/run.
      - name: System tests, without the public data sets
        run: npx vitest run --project system
