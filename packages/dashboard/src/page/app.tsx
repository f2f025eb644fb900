import { visible } from "@trust-boundary/operator/visible";
import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { RunRequest } from "../api/requests.ts";
import { DashboardContext } from "./core/context.ts";
import { Problems } from "./core/parts.tsx";
import { useRoute } from "./core/route.ts";
import { useServer } from "./core/use-server.ts";
import { PAGES } from "./pages.ts";
import { Sidebar } from "./sidebar.tsx";

export function App(): VNode {
  const { state, fault = [], actions, notice, dismiss } = useServer();
  const [model, chooseModel] = useState<RunRequest["model"]>("hijacked");
  const route = useRoute();
  const page = PAGES.find(({ view }) => view === route.view) ?? PAGES[0];
  const main = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    document.title = `${page.title} · Trust boundary`;
    // The link that was followed may be gone, so the keyboard goes on from the top of the new page.
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
    dismiss();
  }, [page, route.run]);
  if (!state)
    return (
      <div class="ui-unreachable">
        <Problems lines={fault} />
      </div>
    );
  return (
    <DashboardContext.Provider value={{ ...state, ...actions, model, chooseModel }}>
      <Sidebar current={page} />
      <main ref={main} tabIndex={-1}>
        <Problems title="This page is out of date" lines={fault} />
        <page.Component route={route} />
      </main>
      <div class="ui-notice" role="status">
        {notice && (
          <div class={`ui-note ${notice.tone}`}>
            <p>{visible(notice.lines.join("\n"))}</p>
            <button type="button" onClick={dismiss}>
              Dismiss
            </button>
          </div>
        )}
      </div>
    </DashboardContext.Provider>
  );
}
