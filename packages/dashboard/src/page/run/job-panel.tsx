import { visible } from "@trust-boundary/operator/visible";
import type { VNode } from "preact";
import type { JobView } from "../../api/views.ts";
import { isActive, useDashboard } from "../core/context.ts";
import { Problems } from "../core/parts.tsx";
import { linkTo } from "../core/route.ts";
import { Console } from "./console.tsx";

function ProgressBar({ done, total, label }: JobView["progress"]): VNode {
  return (
    <div>
      {total ? (
        <progress key="known" aria-label="Progress" max={total} value={done} />
      ) : (
        <progress key="unknown" aria-label="Progress" />
      )}
      <small>{visible(label)}</small>
    </div>
  );
}

/** `finished` has no colour, since a job that finished may have found the agent unsafe. */
export function JobPanel({ job }: { job: JobView }): VNode {
  const { post } = useDashboard();
  return (
    <section class="card ui-job" aria-label="Job">
      <div class="ui-row">
        <h2>{visible(job.title)}</h2>
        <span class={`pill ${job.state === "failed" ? "fail" : ""}`} role="status">
          {job.state}
        </span>
        {isActive(job) && (
          <button type="button" class="ui-end" disabled={job.state === "cancelling"} onClick={() => post("cancel")}>
            Cancel
          </button>
        )}
        {job.state === "finished" && job.type !== "init" && (
          <a class="ui-primary ui-end" href={linkTo({ view: "history", run: job.id })}>
            Open the result
          </a>
        )}
      </div>
      {isActive(job) && <ProgressBar {...job.progress} />}
      <Problems lines={job.problems} />
      {(job.console.length > 0 || (isActive(job) && job.type === "run")) && <Console lines={job.console} />}
    </section>
  );
}
