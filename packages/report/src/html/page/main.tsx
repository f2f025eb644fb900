import { render } from "preact";
import { readEmbeddedStore } from "./embedded-store.ts";
import { Footer, Header } from "./frame.tsx";
import { ReportView } from "./report-view.tsx";

const store = readEmbeddedStore();
const root = document.getElementById("app") as HTMLElement;
root.replaceChildren();
render(
  <>
    <Header overview={store.overview} />
    <main>
      <ReportView store={store} />
    </main>
    <Footer overview={store.overview} />
  </>,
  root,
);
