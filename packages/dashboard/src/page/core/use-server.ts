// The server holds all state, and each tab polls for it. So a reload, a second tab and an edit in an editor all show.
import { useEffect, useRef, useState } from "preact/hooks";
import type { PolicyEdit } from "../../api/requests.ts";
import type { DashboardState, Reply } from "../../api/views.ts";
import { call } from "./api.ts";
import { type Actions, isActive } from "./context.ts";

const POLL_MS = { idle: 1000, active: 300 };

export interface Notice {
  tone: "pass" | "fail";
  lines: string[];
}

interface Polled {
  state?: DashboardState;
  /** Why the state could not be had. What is shown is then out of date. */
  fault?: string[];
}

function usePolledState(): [Polled, refresh: () => Promise<boolean>] {
  const [polled, setPolled] = useState<Polled>({});
  const requests = useRef({ sent: 0, shown: 0, text: "" }).current;
  /** Resolves to whether a job is running. */
  const refresh = async (): Promise<boolean> => {
    const request = ++requests.sent;
    const reply = await call<DashboardState>("state");
    const text = JSON.stringify(reply);
    // A slow answer must not replace a newer one.
    if (request > requests.shown) {
      if (text !== requests.text)
        setPolled(({ state }) => (reply.outcome === "ok" ? { state: reply.value } : { state, fault: reply.problems }));
      Object.assign(requests, { shown: request, text });
    }
    return reply.outcome === "ok" && isActive(reply.value.job);
  };
  useEffect(() => {
    const poll = async (): Promise<void> => void setTimeout(poll, (await refresh()) ? POLL_MS.active : POLL_MS.idle);
    void poll();
  }, []);
  return [polled, refresh];
}

export function useServer(): Polled & { actions: Actions; notice?: Notice; dismiss(): void } {
  const [polled, refresh] = usePolledState();
  const [notice, setNotice] = useState<Notice>();
  const pendingEdit = useRef<Promise<Reply<string>> | undefined>(undefined);

  const send = async <Value>(route: string, body?: object): Promise<Reply<Value>> => {
    const reply = await call<Value>(route, body);
    setNotice(reply.outcome === "ok" ? undefined : { tone: "fail", lines: reply.problems });
    await refresh();
    return reply;
  };
  const post = <Value>(route: string, body: object = {}): Promise<Reply<Value>> => send(route, body);
  /** An edit that is made before the last one shows waits for it, and builds on the revision that it left. */
  const edit = async (change: PolicyEdit): Promise<boolean> => {
    const shown = polled.state?.config.revision;
    const sending = Promise.resolve(pendingEdit.current).then((earlier) =>
      post<string>("policy", { revision: earlier?.outcome === "ok" ? earlier.value : shown, edit: change }),
    );
    pendingEdit.current = sending;
    const { outcome } = await sending;
    if (pendingEdit.current === sending) pendingEdit.current = undefined;
    return outcome === "ok";
  };
  const announce = (text: string): void => setNotice({ tone: "pass", lines: [text] });
  return { ...polled, actions: { get: send, post, edit, announce }, notice, dismiss: () => setNotice(undefined) };
}
