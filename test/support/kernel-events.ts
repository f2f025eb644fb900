// Writes a record in each tool's own form. The addresses are those set aside for documentation.
import { parseEvents } from "../../packages/telemetry/src/read/events.ts";

export const TIME = "2026-03-01T10:00:00.123456789Z";
export const NS = "1772359200123456789";
export const CONTAINER = "0123456789abcdef".repeat(4);

export async function eventsIn(input: string | Uint8Array | Uint8Array[], file = "capture") {
  const chunks = Array.isArray(input) ? input : [Buffer.from(input)];
  const events = [];
  for await (const batch of parseEvents(chunks, file)) events.push(...batch);
  return events;
}

/** Puts NS in as a bare number, which JSON.stringify would round. */
export const line = (record: object): string => JSON.stringify(record).replaceAll('"<ns>"', NS);
const execId = (pid: number): string => Buffer.from(`node:1:${pid}`).toString("base64");

export function tetragon(key: string, body: object = {}): string {
  const pod = { namespace: "shop", name: "agent", uid: "uid-1", container: { id: `containerd://${CONTAINER}` } };
  const process = { pid: 30, uid: 1000, cwd: "/app", binary: "/bin/tool", arguments: '-c "two words"', pod };
  return line({
    [key]: { process, parent: { pid: 20, parent_exec_id: execId(10) }, ...body },
    node_name: "node",
    time: TIME,
  });
}

export const kprobe = (function_name: string, args: object[], more: object = {}): string =>
  tetragon("process_kprobe", { function_name, args, ...more });

export function falco(fields: object, more: object = {}): string {
  const output_fields = {
    "evt.time": "<ns>",
    "proc.pid": 30,
    "container.id": CONTAINER.slice(0, 12),
    "k8s.pod.uid": null,
    ...fields,
  };
  return line({ rule: "A rule", priority: "Warning", output_fields, ...more });
}

export function traceeFlat(eventName: string, values: object, more: object = {}): string {
  const args = Object.entries(values).map(([name, value]) => ({ name, type: "any", value }));
  const kubernetes = { podName: "agent", podNamespace: "shop", podUID: "uid-1" };
  return line({
    timestamp: "<ns>",
    processId: 3,
    hostProcessId: 30,
    hostParentProcessId: 20,
    kubernetes,
    eventName,
    args,
    ...more,
  });
}

export function traceeNested(name: string, data: object[], more: object = {}): string {
  const process = {
    executable: { path: "/bin/tool" },
    host_pid: 30,
    pid: 3,
    real_user: { id: 1000 },
    ancestors: [{ host_pid: 20 }],
  };
  const workload = {
    process,
    container: { id: CONTAINER },
    k8s: { pod: { name: "agent", uid: "uid-1" }, namespace: { name: "shop" } },
  };
  return line({ timestamp: TIME, id: 1, name, workload, data, ...more });
}

export function kubearmor(Operation: string, Resource: string, Data: string, more: object = {}): string {
  const subject = {
    NamespaceName: "shop",
    PodName: "agent",
    ContainerID: CONTAINER,
    HostPID: 30,
    HostPPID: 20,
    PID: 3,
    Cwd: "/app/",
  };
  return line({
    Timestamp: 1772359200,
    UpdatedTime: TIME,
    ...subject,
    Type: "ContainerLog",
    Operation,
    Resource,
    Data,
    Result: "Passed",
    ...more,
  });
}

const PLACE = { k8s: { namespace: "shop", podName: "agent" }, runtime: { containerId: CONTAINER } };
export const gadget = (fields: object): string =>
  line({
    ...PLACE,
    timestamp: TIME,
    proc: { comm: "tool", pid: 30, creds: { uid: 1000 }, parent: { pid: 20 } },
    ...fields,
  });
export const builtInGadget = (fields: object): string =>
  line({ ...PLACE, timestamp: "<ns>", type: "normal", mountnsid: 4, pid: 30, comm: "tool", ...fields });

export const hex = (text: string): string => Buffer.from(text).toString("hex").toUpperCase();

/** The lines of one audit event. `call` has the fields up to `items`. */
export function audit(serial: number, call: string, ...records: string[]): string[] {
  const subject = 'items=1 ppid=20 pid=30 auid=1000 uid=1000 gid=1000 comm="tool" exe="/bin/tool" key=(null)';
  const [fields, enriched] = call.split("\x1d");
  return [`SYSCALL ${fields} ${subject}${enriched ? `\x1d${enriched}` : ""}`, 'CWD cwd="/app"', ...records].map(
    (record) => record.replace(/^(\w+) ?/, `type=$1 msg=audit(1772359200.123:${serial}): `),
  );
}
