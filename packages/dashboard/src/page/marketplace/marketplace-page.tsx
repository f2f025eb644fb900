import { Card, counted } from "@trust-boundary/report/page";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { MarketplaceView } from "../../api/views.ts";
import { useDashboard } from "../core/context.ts";
import { Loaded, useLive } from "../core/fetched.tsx";
import { Field, Form, PageHeader, Problems } from "../core/parts.tsx";
import type { Route } from "../core/route.ts";
import { AgentResult, POLL_MS } from "./agent-result.tsx";
import { AgentRuns } from "./agent-runs.tsx";
import { AgentTable } from "./agent-table.tsx";

const EXAMPLE = `manifest_version: 1
agent_id: acme/shop-assistant
version: 1.0.0
runtime:
  image: registry.example/acme/shop-assistant@sha256:…
  protocol: agent-eval/v1
  port: 8080`;

function Register({ onAdded }: { onAdded(): void }): VNode {
  const { post, announce } = useDashboard();
  const [manifest, setManifest] = useState("");
  const add = async (): Promise<boolean> => {
    const reply = await post<string>("marketplace/agents", { manifest });
    if (reply.outcome !== "ok") return false;
    announce(reply.value);
    setManifest("");
    onAdded();
    return true;
  };
  return (
    <Card title="Register an agent" hint="Its image needs a digest, and a version can never be changed.">
      <Form class="ui-form ui-manifest" label="Register an agent" onSubmit={add}>
        <Field label="Manifest">
          <textarea
            aria-label="Manifest"
            required
            rows={8}
            spellcheck={false}
            placeholder={EXAMPLE}
            value={manifest}
            onInput={(event) => setManifest(event.currentTarget.value)}
          />
        </Field>
        <button type="submit">Register</button>
      </Form>
    </Card>
  );
}

function Overview(): VNode {
  const [changes, setChanges] = useState(0);
  const refresh = (): void => setChanges((count) => count + 1);
  return (
    <>
      <PageHeader
        title="Marketplace"
        hint="Other people's agents, run in isolation and judged by your policy and cases."
      />
      <Loaded reply={useLive<MarketplaceView>("marketplace", POLL_MS, changes)}>
        {({ agents, runs, runner, problems }) => (
          <>
            <Problems lines={problems} />
            {agents.length > 0 && (
              <Card title="Agents" hint={`Each run gets a ${runner === "container" ? "container" : "pod"} of its own.`}>
                <AgentTable agents={agents} onQueued={refresh} />
              </Card>
            )}
            {runs.length > 0 && (
              <Card title="Runs" hint={`The last ${counted(runs.length, "run")}`}>
                <AgentRuns runs={runs} />
              </Card>
            )}
          </>
        )}
      </Loaded>
      <Register onAdded={refresh} />
    </>
  );
}

export function MarketplacePage({ route }: { route: Route }): VNode {
  return route.run ? <AgentResult key={route.run} id={route.run} /> : <Overview />;
}
