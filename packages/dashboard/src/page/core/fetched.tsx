import type { ComponentChildren, VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Reply } from "../../api/views.ts";
import { call } from "./api.ts";
import { useDashboard } from "./context.ts";
import { Problems } from "./parts.tsx";

/** Gets a route, and again whenever `version` changes. The last answer for that route stays until the next has come. */
export function useFetched<Value>(route: string, version = ""): Reply<Value> | undefined {
  const [last, setLast] = useState<{ route: string; reply: Reply<Value> }>();
  useEffect(() => {
    let isWanted = true;
    void call<Value>(route).then((reply) => isWanted && setLast({ route, reply }));
    return (): void => {
      isWanted = false;
    };
  }, [route, version]);
  return last?.route === route ? last.reply : undefined;
}

/** A count that rises when the user comes back to the tab, and every `everyMs` while it is in view. */
function useLooks(everyMs?: number): number {
  const [looks, setLooks] = useState(0);
  useEffect(() => {
    const look = (): void => {
      if (!document.hidden) setLooks((count) => count + 1);
    };
    const timer = everyMs === undefined ? undefined : setInterval(look, everyMs);
    const events = ["focus", "visibilitychange"];
    for (const event of events) addEventListener(event, look);
    return (): void => {
      clearInterval(timer);
      for (const event of events) removeEventListener(event, look);
    };
  }, [everyMs]);
  return looks;
}

/** For what depends on the config, the stored data, the job, or files that change without the server's knowing. */
export function useLive<Value>(route: string, everyMs?: number, changes = 0): Reply<Value> | undefined {
  const { config, dataRevision, job } = useDashboard();
  return useFetched(route, `${config.revision} ${dataRevision} ${job?.state} ${useLooks(everyMs)} ${changes}`);
}

export function Loaded<Value>(props: {
  reply: Reply<Value> | undefined;
  children: (value: Value) => ComponentChildren;
}): VNode {
  const { reply, children } = props;
  if (!reply) return <p class="empty">Loading…</p>;
  return reply.outcome === "ok" ? (
    <div class="ui-stack">{children(reply.value)}</div>
  ) : (
    <Problems lines={reply.problems} />
  );
}
