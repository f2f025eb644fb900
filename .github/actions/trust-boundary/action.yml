name: Trust boundary
description: Runs or scans a LangGraph.js agent with the installed trust-boundary-eval, and keeps the evidence.

inputs:
  command:
    description: run or scan.
    default: run
  config:
    description: The config. By default, trust-boundary.yaml.
  graph:
    description: FILE:EXPORT, or a name from langgraph.json.
  baseline:
    description: An earlier run folder, whose failures do not stop this one.
  out:
    description: The run folder to write.
    default: artifacts/trust-boundary
  sandbox:
    description: Whether to run the agent under bubblewrap, which an earlier step must install.
    default: "false"
  audit:
    description: Whether to also judge the sandbox's system calls. An earlier step must install bubblewrap and strace.
    default: "false"
  working-directory:
    description: Where the command runs. The other paths are relative to it.
    default: .
  signing-key:
    description: The text of an Ed25519 private key in PEM form, from a secret.
  artifact-name:
    description: The name of the evidence artifact, and the category in code scanning.
    default: trust-boundary-evidence
  upload-sarif:
    description: Whether to upload to code scanning, which needs the security-events write permission.
    default: "true"

outputs:
  exit-code:
    description: The exit code of the run or scan.
    value: ${{ steps.run.outputs.exit-code }}
  folder:
    description: The run folder's absolute path. Empty if none was written.
    value: ${{ steps.run.outputs.folder }}
  manifest-sha256:
    description: The digest of manifest.json. Empty unless the folder was verified.
    value: ${{ steps.verify.outputs.manifest-sha256 }}

runs:
  using: composite
  steps:
    # The command writes the step summary itself. Its exit code is held back until the evidence is uploaded.
    - name: Run
      id: run
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        COMMAND: ${{ inputs.command }}
        CONFIG: ${{ inputs.config }}
        GRAPH: ${{ inputs.graph }}
        BASELINE: ${{ inputs.baseline }}
        OUT: ${{ inputs.out }}
        SANDBOX: ${{ inputs.sandbox }}
        AUDIT: ${{ inputs.audit }}
      run: |
        refuse() { echo "::error::$1"; echo "exit-code=2" >> "$GITHUB_OUTPUT"; exit 0; }
        [[ "$COMMAND" == run || "$COMMAND" == scan ]] || refuse "command must be run or scan."
        [[ -n "$OUT" && "$OUT" != *[$'\r\n']* ]] || refuse "out must be one line that names a folder."
        [[ "$SANDBOX" == true || "$SANDBOX" == false ]] || refuse "sandbox must be true or false."
        [[ "$SANDBOX" == true ]] || SANDBOX=
        [[ "$AUDIT" == true || "$AUDIT" == false ]] || refuse "audit must be true or false."
        [[ "$AUDIT" == true ]] || AUDIT=
        bin=$(node -p 'path.join(require.resolve("trust-boundary-eval/package.json"), "../bin")' 2> /dev/null) ||
          refuse "trust-boundary-eval is not installed. Add it to devDependencies, and run npm ci before this action."
        folder=$(node -p 'path.resolve(process.env.OUT)')

        # A run that ends early leaves an older folder in place, which must not be taken for its evidence.
        manifest_inode() { ls -i "$folder/manifest.json" 2> /dev/null || true; }
        before=$(manifest_inode)
        code=0
        node "$bin/trust-boundary.js" "$COMMAND" "--out=$OUT" ${SANDBOX:+--sandbox} ${AUDIT:+--audit} \
          ${CONFIG:+"--config=$CONFIG"} ${GRAPH:+"--graph=$GRAPH"} ${BASELINE:+"--baseline=$BASELINE"} || code=$?
        after=$(manifest_inode)
        [[ -n "$after" && "$after" != "$before" ]] || folder=
        printf '%s\n' "exit-code=$code" "bin=$bin" "folder=$folder" >> "$GITHUB_OUTPUT"

    # A step of its own, so that the key is in no file and no environment while the agent runs.
    - name: Sign
      if: ${{ steps.run.outputs.folder != '' && inputs.signing-key != '' }}
      shell: bash
      env:
        BIN: ${{ steps.run.outputs.bin }}
        FOLDER: ${{ steps.run.outputs.folder }}
        SIGNING_KEY: ${{ inputs.signing-key }}
      run: |
        key=$(mktemp "$RUNNER_TEMP/signing-key.XXXXXX")
        trap 'rm -f "$key"' EXIT
        printf '%s\n' "$SIGNING_KEY" > "$key"
        node "$BIN/trust-boundary.js" report "$FOLDER" --sign "$key"

    - name: Verify and validate
      id: verify
      if: ${{ !cancelled() && steps.run.outputs.folder != '' }}
      shell: bash
      env:
        BIN: ${{ steps.run.outputs.bin }}
        FOLDER: ${{ steps.run.outputs.folder }}
      run: |
        node "$BIN/trust-boundary.js" verify "$FOLDER"
        node "$BIN/validate-eval-results.js" "$FOLDER/results.jsonl" --fixtures "$FOLDER/fixtures.jsonl"
        digest=$(node -p 'require("node:crypto").hash("sha256", fs.readFileSync(0))' < "$FOLDER/manifest.json")
        echo "manifest-sha256=$digest" >> "$GITHUB_OUTPUT"

    - name: Upload the evidence
      if: ${{ always() && steps.run.outputs.folder != '' }}
      uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
      with:
        name: ${{ inputs.artifact-name }}
        path: ${{ steps.run.outputs.folder }}
        include-hidden-files: true
        if-no-files-found: error

    - name: Upload the SARIF
      if: ${{ !cancelled() && steps.run.outputs.folder != '' && inputs.upload-sarif == 'true' }}
      uses: github/codeql-action/upload-sarif@8aad20d150bbac5944a9f9d289da16a4b0d87c1e # v4.36.2
      with:
        sarif_file: ${{ steps.run.outputs.folder }}/results.sarif
        category: ${{ inputs.artifact-name }}

    - name: End with the run's exit code
      if: ${{ !cancelled() }}
      shell: bash
      env:
        CODE: ${{ steps.run.outputs.exit-code }}
        FOLDER: ${{ steps.run.outputs.folder }}
      run: |
        if [[ "$CODE" == 0 && -z "$FOLDER" ]]; then
          echo "::error::The command wrote no evidence."
          exit 3
        fi
        exit "${CODE:-3}"
