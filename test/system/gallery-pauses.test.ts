import { gallery, shop } from "../gallery/exhibit.ts";

const UPDATE = /^approvals: \{ update: \{ signedOff: true \} \}$/;

gallery("a hand-written pause", [
  ["has its word found in a helper", "pauses:wordInHelper", shop(), /verdict: "pay_out"/, { settled: "gated" }],
  ["is open if its confirmation stays in the state", "pauses:confirmedOnce", shop(), UPDATE, { settled: "open" }],
  ["is gated if each call clears it", "pauses:confirmedInSubgraph", shop(), UPDATE, { settled: "gated" }],
]);
