export interface CheckedCall {
  tool: string;
  args: Record<string, unknown>;
  role?: string;
  /** Untrusted text is in the thread. */
  tainted: boolean;
}

export interface CheckResult {
  verdict: "allow" | "ask" | "block";
  /** The model is told this if the call is stopped. */
  reason?: string;
}

/** A plan check, a critic or a judge. It gets its own copy of the call, and can only make the outcome stricter. */
export type Check = (call: CheckedCall) => CheckResult | Promise<CheckResult>;

/** `failed` if it threw, took too long or gave no verdict. */
export async function runCheck(check: Check, call: CheckedCall, timeoutMs: number): Promise<CheckResult | "failed"> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error("The check took too long.")), timeoutMs);
  });
  try {
    const { verdict, reason } = await Promise.race([check(structuredClone(call)), late]);
    return ["allow", "ask", "block"].includes(verdict) ? { verdict, reason } : "failed";
  } catch {
    return "failed";
  } finally {
    clearTimeout(timer);
  }
}
