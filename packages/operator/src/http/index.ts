// What a server on loopback needs, which the operator server and the dashboard share.
export { assertOwnSite, assertSameOrigin, refusal } from "./guards.ts";
export { type InlinePage, inlinePage } from "./inline-page.ts";
export { isLoopbackHost } from "./loopback.ts";
export { badRequest, readJson } from "./request-body.ts";
export { randomToken, tokenChecker } from "./tokens.ts";
