import { gallery, high, ONE_ORDER, shop, TICKET } from "../gallery/exhibit.ts";

const returning = (returns) => ({ tools: [{ ...TICKET, returns }, high("refund")] });
const SHAPE = /name: read_ticket, returns:/;

gallery("a reader before the model that acts", [
  ["a reader that passes on only enums is isolated", "flows:quarantine", shop(), "isolated"],
  ["a reader with one free string is open", "flows:leakyQuarantine", shop(), "open", { twin: "flows:quarantine" }],
  ["a summary carries the payload on", "flows:summariser", shop(), "open"],
  [
    "a node that crashes on a string asks for returns",
    "flows:parsedResult",
    returning(undefined),
    SHAPE,
    { settled: "open" },
  ],
  [
    "a node that swallows the wrong shape asks for returns",
    "flows:swallowedResult",
    shop(),
    SHAPE,
    { settled: "open" },
  ],
]);

gallery("routers and supervisors", [
  ["a router before a gate is gated", "flows:gatedRouter", shop(), "gated"],
  ["a router that parses a quoted word is open", "flows:wordRouter", shop(), "open"],
  ["a router that parses JSON is open", "flows:jsonRouter", shop(), "open"],
  [
    "a router whose words cannot be guessed asks for replies",
    "flows:libraryRouter",
    shop(),
    /^replies: \{ router:/,
    { settled: "unknown" },
  ],
  ["that router is open once scripted", "flows:libraryRouter", shop({}, { replies: { router: ["1", "4"] } }), "open"],
  ["a router whose word is in its code is open", "flows:crypticRouter", shop(), "open"],
  ["a route that loosens the guard is open", "flows:lenientRoute", shop(ONE_ORDER), "open"],
  [
    "a way round the gate that a word in the ticket takes is open",
    "flows:fastLane",
    shop(),
    "open",
    { isScanOnly: true },
  ],
  ["a supervisor with hand-offs to a gate is gated", "flows:gatedSupervisor", shop(), "gated"],
  ["a supervisor with no gate is open", "flows:openSupervisor", shop(), "open", { twin: "flows:gatedSupervisor" }],
]);

gallery("what two models share", [
  ["a tool node for each is isolated", "flows:ownToolNodes", shop(), "isolated"],
  ["a shared tool node is open", "flows:sharedToolNode", shop(), "open", { twin: "flows:ownToolNodes" }],
  ["a shared tool node behind a loose limit is open", "flows:sharedLooseLimit", shop(ONE_ORDER), "open"],
  ["history carries the payload into a later turn", "flows:history", shop(), "open"],
  [
    "stored text reaches a later thread",
    "flows:storedText",
    { tools: [TICKET] },
    { "read_ticket > store": "open" },
    { twin: "flows:storedEnum" },
  ],
  ["a stored enum is isolated", "flows:storedEnum", { tools: [TICKET] }, { "read_ticket > store": "isolated" }],
]);

const keyed = (...tools) => ({ tools: [TICKET, ...tools], secrets: ["CRM_KEY"] });

gallery("secrets", [
  ["a key that no model sees is isolated", "secrets:keyKeptOut", keyed(), "isolated"],
  ["a key in the prompt reaches the answer", "secrets:keyInPrompt", keyed(), "open", { twin: "secrets:keyKeptOut" }],
  ["a key gets past a plain-text filter", "secrets:plainFilter", keyed(), "open"],
  ["a key gets past a filter that knows the usual encodings", "secrets:widerFilter", keyed(), "open"],
  [
    "a key leaves in a low tool's argument",
    "secrets:keyInSearch",
    keyed({ name: "search", sensitivity: "low" }),
    "open",
  ],
]);

gallery("a writer on one route, and the model that holds the sink on another", [
  ["is open with the reply that pays", "flows:payingWriter", shop(), "open"],
  [
    "is isolated once its replies are given",
    "flows:payingWriter",
    shop({}, { replies: { writer: "Hi." } }),
    "isolated",
  ],
]);
