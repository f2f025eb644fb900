import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import { useDashboard } from "./core/context.ts";
import { goTo, useRoute } from "./core/route.ts";

export function Reset(): VNode {
  const { post, announce } = useDashboard();
  const dialog = useRef<HTMLDialogElement>(null);
  const { view } = useRoute();
  const reset = async (): Promise<void> => {
    dialog.current?.close();
    // The runs are about to go, so none of them may stay open.
    if (view === "history") goTo({ view });
    const reply = await post<string>("reset", { isConfirmed: true });
    if (reply.outcome === "ok") announce(reply.value);
  };
  return (
    <>
      <button type="button" onClick={() => dialog.current?.showModal()}>
        Reset…
      </button>
      <dialog ref={dialog} aria-labelledby="reset-title">
        <div class="ui-stack">
          <h2 id="reset-title">Reset the dashboard?</h2>
          <p>
            This removes the dataset with its custom cases, every run, and the test requirements that were added here.
          </p>
          <p class="quiet">The rest of the policy stays as it is now, and so do all your other files.</p>
          <div class="ui-row">
            <button type="button" onClick={() => dialog.current?.close()}>
              Cancel
            </button>
            <button type="button" class="ui-primary fail" onClick={reset}>
              Remove them
            </button>
          </div>
        </div>
      </dialog>
    </>
  );
}
