// The text of the GitHub workflow that `init --ci` writes.
import { inline } from "@trust-boundary/project/edit";

/** Paths are from the repository's root, except `config`, which is from `workingDirectory`. */
export interface Workflow {
  /** Tells this project's workflow, artifacts and alerts from those of others in the repository. */
  id: string;
  branches: string[];
  node: number;
  install: { dir: string; commands: string[] };
  action: string;
  workingDirectory: string;
  config?: string;
  graph?: string;
  hasFixtures: boolean;
}

function actionStep(workflow: Workflow, command: "scan" | "run"): string[] {
  const { id, action, workingDirectory, config, graph } = workflow;
  const inputs = {
    command,
    "working-directory": workingDirectory === "." ? undefined : workingDirectory,
    config,
    graph,
    out: command === "scan" ? "artifacts/trust-boundary-scan" : undefined,
    "artifact-name": `${id}-${command}`,
  };
  return [
    `  uses: ${inline(`./${action}`)}`,
    "  with:",
    ...Object.entries(inputs).flatMap(([name, value]) => (value === undefined ? [] : `    ${name}: ${inline(value)}`)),
    "    upload-sarif: true # Set it to false if the repository has no code scanning.",
  ];
}

export function workflowText(workflow: Workflow): string {
  const { id, branches, node, install, hasFixtures } = workflow;
  const steps = [
    "- uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1",
    "  with:",
    "    persist-credentials: false",
    "- uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0",
    "  with:",
    `    node-version: ${node}`,
    "- name: Install",
    ...(install.dir === "." ? [] : [`  working-directory: ${inline(install.dir)}`]),
    "  run: |",
    ...install.commands.map((command) => `    ${command}`),
    "# If the agent imports code that has to be built or generated, do that here.",
    "- name: Scan",
    ...actionStep(workflow, "scan"),
    ...(hasFixtures ? ["- name: Run the fixtures", `  if: \${{ !cancelled() }}`, ...actionStep(workflow, "run")] : []),
  ];
  return `name: ${id}

on:
  push:
    branches: ${inline(branches)}
  pull_request:

permissions: {}

jobs:
  scan:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
      security-events: write # To upload the SARIF.
      actions: read # The upload needs it in a private repository.
    steps:
${steps.map((line) => `      ${line}\n`).join("")}`;
}
