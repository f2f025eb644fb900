// Who may do what for one task. It lives in this process's memory, so keep it from code that a model controls.

export class AuthorityError extends Error {
  override readonly name = "AuthorityError";
}

export interface Delegation {
  agent: string;
  /** Tool names. One that ends in `*` stands for every name that starts so. */
  grants: string[];
  /** By default, when its parent's does. */
  expires?: Date;
}

export interface Authority {
  readonly task: string;
  readonly agent: string;
  /** Throws an `AuthorityError` if that would widen this authority or outlive it. */
  delegate(delegation: Delegation): Authority;
  /** Whether a call to the tool may be dispatched now. It is synchronous, so it cannot overlap with `revoke`. */
  reserve(tool: string): boolean;
  /** Ends this authority and all that descend from it, for good. */
  revoke(): void;
  /** Revokes the whole task. A guard then lets no call of it through, in any mode. */
  stop(): void;
  readonly stopped: boolean;
}

export function checkPatterns(patterns: string[]): string[] {
  const bad = patterns.find((pattern) => pattern === "" || pattern.slice(0, -1).includes("*"));
  if (bad !== undefined)
    throw new AuthorityError(`"${bad}" is no tool pattern. Give a name, or the start of one followed by *.`);
  return [...patterns];
}

/** Whether `pattern` takes in a name or, with `isPattern`, every name that another pattern does. */
export function takesIn(pattern: string, name: string, isPattern = false): boolean {
  if (!pattern.endsWith("*")) return pattern === name;
  return (isPattern ? name.replace(/\*$/, "") : name).startsWith(pattern.slice(0, -1));
}

/** Gives a test of whether a time has yet to come. Once it has, setting the clock back changes nothing. */
export function until(expires: Date | undefined, now: () => number): { time: number; isLive(): boolean } {
  const time = expires === undefined ? Infinity : expires.getTime();
  if (Number.isNaN(time)) throw new AuthorityError("`expires` is not a valid date.");
  let over = false;
  return {
    time,
    isLive(): boolean {
      over ||= !(now() < time);
      return !over;
    },
  };
}

interface Task {
  id: string;
  now: () => number;
  stopped: boolean;
}

function authorityOf(
  task: Task,
  { agent, grants, expires }: Delegation,
  parent?: { time: number; isLive(): boolean },
): Authority {
  const patterns = checkPatterns(grants);
  const expiry = until(expires, task.now);
  let revoked = false;
  const self = {
    time: Math.min(expiry.time, parent?.time ?? Infinity),
    isLive: (): boolean => !revoked && !task.stopped && expiry.isLive() && (parent?.isLive() ?? true),
  };
  return Object.freeze({
    task: task.id,
    agent,
    get stopped(): boolean {
      return task.stopped;
    },
    delegate(delegation: Delegation): Authority {
      const child = { ...delegation, grants: checkPatterns(delegation.grants) };
      const wider = child.grants.find((grant) => !patterns.some((pattern) => takesIn(pattern, grant, true)));
      if (!self.isLive()) throw new AuthorityError(`The authority of ${agent} has ended, so it cannot delegate.`);
      if (wider !== undefined) throw new AuthorityError(`${agent} cannot delegate ${wider}, which it does not hold.`);
      if ((child.expires?.getTime() ?? 0) > self.time)
        throw new AuthorityError(`${agent} cannot delegate for longer than its own authority lasts.`);
      return authorityOf(task, child, self);
    },
    reserve: (tool: string): boolean => self.isLive() && patterns.some((pattern) => takesIn(pattern, tool)),
    revoke(): void {
      revoked = true;
    },
    stop(): void {
      task.stopped = true;
    },
  });
}

/** The root authority of a task. `now` is the clock, in milliseconds. */
export function startTask({
  task,
  now = Date.now,
  ...root
}: Delegation & { task: string; now?: () => number }): Authority {
  return authorityOf({ id: task, now, stopped: false }, root);
}
