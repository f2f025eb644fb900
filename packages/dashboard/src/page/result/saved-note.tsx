import type { VNode } from "preact";
import type { RunDetail } from "../../api/views.ts";
import { isActive, useDashboard } from "../core/context.ts";
import { useRunAgain } from "./use-run-again.ts";

/** A change to the config alters no stored run, so this offers a new scan. */
export function SavedNote({ run, text }: { run: RunDetail; text: string }): VNode {
  const { job } = useDashboard();
  const runAgain = useRunAgain(run);
  return (
    <div class="ui-row" role="status">
      <span>{text}</span>
      <button type="button" disabled={isActive(job)} onClick={() => runAgain()}>
        Scan again
      </button>
    </div>
  );
}
