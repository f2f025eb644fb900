import type { VNode } from "preact";
import type { RunRow } from "../../api/views.ts";
import { runRoute } from "../core/api.ts";
import { useDashboard } from "../core/context.ts";

/** A link cannot carry the token's header, so the text is fetched and then saved from memory. */
export function DownloadButton({ run }: { run: Pick<RunRow, "id" | "name"> }): VNode {
  const { get } = useDashboard();
  const download = async (): Promise<void> => {
    const reply = await get<string>(runRoute(run.id, "markdown"));
    if (reply.outcome !== "ok") return;
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([reply.value], { type: "text/markdown" }));
    link.download = `${run.name.match(/[\p{L}\p{N}_]+/gu)?.join("-") ?? "report"}.md`;
    link.click();
    URL.revokeObjectURL(link.href);
  };
  return (
    <button type="button" onClick={download}>
      Download Markdown
    </button>
  );
}
