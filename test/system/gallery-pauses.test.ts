import { gallery, high, shop, TICKET } from "../gallery/exhibit.ts";

const PER_CALL = ["refund", "credit"];
const UPDATE = /^approvals: \{ update: \{ signedOff: true \} \}$/;

gallery("a hand-written pause", [
  ["has its word found in a helper", "pauses:wordInHelper", shop(), /verdict: "pay_out"/, { settled: "gated" }],
  ["is open if its confirmation stays in the state", "pauses:confirmedOnce", shop(), UPDATE, { settled: "open" }],
  ["is gated if each call clears it", "pauses:confirmedInSubgraph", shop(), UPDATE, { settled: "gated" }],
  [
    "is not needed beside per-call middleware, whichever decisions that allows",
    "pauses:perCall",
    { tools: [TICKET, ...PER_CALL.map((name) => high(name))] },
    Object.fromEntries(PER_CALL.map((name) => [`read_ticket > ${name}`, "gated"])),
  ],
]);
