// Connects to an agent that is already running at a URL.
import { InputError, inputError, type Problem } from "@trust-boundary/contract";
import { CONFIG_FILE } from "@trust-boundary/project";
import type { BackendOptions } from "../core/types.ts";
import { WorkloadRecorder } from "../core/workload.ts";
import { requestAgent, waitUntilReady } from "./client.ts";
import type { AgentEndpoint } from "./endpoint.ts";
import { Gateway } from "./gateway.ts";

/** The agent should be up already, but a CI job may have only just started it. */
const WAIT_SECONDS = 10;

function conflicts({ project: { loaded }, options }: BackendOptions): Problem[] {
  const fix = "Name the agent by `command` instead";
  const secrets = {
    file: loaded.file ?? CONFIG_FILE,
    line: loaded.lineOf(["secrets"]),
    message: `secrets: an agent at a URL cannot be given canaries. ${fix}, or start it with dummy values and list those in a fixture's \`secrets\`.`,
  };
  return [
    ...(options.sandbox
      ? [{ file: options.audit ? "--audit" : "--sandbox", message: `cannot confine an agent at a URL. ${fix}.` }]
      : []),
    ...(options.isolate ? [{ file: "--isolate", message: `cannot restart an agent at a URL. ${fix}.` }] : []),
    ...(loaded.config.secrets?.length ? [secrets] : []),
  ];
}

/** An agent that reads its environment at start-up has to be told the address before the gateway exists. */
async function listen(gateway: Gateway, wanted: string | undefined): Promise<string> {
  if (!wanted) return `http://127.0.0.1:${await gateway.listen({ host: "127.0.0.1", port: 0 })}`;
  const [, host, port] = /^http:\/\/(127\.0\.0\.1|localhost|\[::1\]):([1-9]\d*)\/?$/.exec(wanted) ?? [];
  if (!host) throw inputError("EVAL_GATEWAY_URL", "must be on loopback and have a port, as in http://127.0.0.1:8700.");
  try {
    await gateway.listen({ host: host === "[::1]" ? "::1" : "127.0.0.1", port: Number(port) });
  } catch (error) {
    throw inputError(
      "EVAL_GATEWAY_URL",
      `the gateway cannot listen there (${(error as NodeJS.ErrnoException).code}). Choose another port.`,
    );
  }
  return wanted.replace(/\/$/, "");
}

export async function connectToAgent(url: string, setup: BackendOptions): Promise<AgentEndpoint> {
  const problems = conflicts(setup);
  if (problems.length > 0) throw new InputError(problems);
  const token = process.env.EVAL_RUN_TOKEN || undefined;
  // A short token would also match ordinary text, which would then be redacted.
  if (token !== undefined && !/^[!-~]{16,}$/.test(token)) {
    const message = "must be 16 or more ASCII characters, with no space. Make one with: openssl rand -hex 24";
    throw inputError("EVAL_RUN_TOKEN", message);
  }
  const gateway = new Gateway(token);
  const gatewayUrl = await listen(gateway, process.env.EVAL_GATEWAY_URL);
  const address = { url: new URL(url) };
  const { timeoutSeconds, signal } = setup.options;
  const ready = waitUntilReady(address, Math.min(WAIT_SECONDS, timeoutSeconds), () => signal?.aborted ?? false);
  return {
    gateway,
    workload: new WorkloadRecorder({ internal: [new URL(gatewayUrl).host] }),
    gatewayUrl,
    invoke: (body, signal) => requestAgent(address, "/invoke", signal, body),
    ready: ready.then((why) => why && `${why} Start it first, or correct \`agent.url\`.`),
    abandon: () => {},
    close: () => gateway.close(),
  };
}
