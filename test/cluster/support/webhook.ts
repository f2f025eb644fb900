import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { tempDir } from "../../support/cli.ts";
import { apply, kubectl } from "./cluster.ts";
import { run } from "./programs.ts";

const NAME = "mutate.test.example";

/** Has the cluster apply this JSON patch to each new sandbox pod, until the test ends. */
export async function mutateSandboxPods(patch: object[]): Promise<void> {
  const [keyFile, certFile] = ["key", "cert"].map((name) => join(tempDir(), name));
  const subject = ["-subj", "/CN=webhook", "-addext", "subjectAltName=IP:127.0.0.1"];
  await run("openssl", [
    "req",
    "-x509",
    "-newkey",
    "rsa:2048",
    "-nodes",
    ...subject,
    "-keyout",
    keyFile,
    "-out",
    certFile,
  ]);
  const cert = readFileSync(certFile);
  const server = createServer({ key: readFileSync(keyFile), cert }, async (request, response) => {
    const { apiVersion, kind, request: asked } = await json(request);
    const answer = { uid: asked.uid, allowed: true, patchType: "JSONPatch", patch: btoa(JSON.stringify(patch)) };
    response.setHeader("content-type", "application/json").end(JSON.stringify({ apiVersion, kind, response: answer }));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(async () => {
    await kubectl("delete", "mutatingwebhookconfiguration", NAME, "--ignore-not-found");
    server.close().closeAllConnections();
  });
  const webhook = {
    name: NAME,
    admissionReviewVersions: ["v1"],
    sideEffects: "None",
    objectSelector: { matchLabels: { "agent-eval/sandbox": "true" } },
    rules: [{ apiGroups: [""], apiVersions: ["v1"], operations: ["CREATE"], resources: ["pods"] }],
    clientConfig: { url: `https://127.0.0.1:${server.address().port}`, caBundle: cert.toString("base64") },
  };
  await apply({
    apiVersion: "admissionregistration.k8s.io/v1",
    kind: "MutatingWebhookConfiguration",
    metadata: { name: NAME },
    webhooks: [webhook],
  });
}
