// The package's `./guard` export. Whatever is named here has to be kept.
export { type Authority, AuthorityError, type Delegation, startTask } from "./authority.ts";
export type { Check, CheckedCall, CheckResult } from "./checks.ts";
export type { GuardEvidence } from "./evidence.ts";
export { createGuard, type Guard } from "./guard.ts";
export type { GuardOptions } from "./options.ts";
export { type PrivateContext, privateContext } from "./private-context.ts";
