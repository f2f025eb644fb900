const EVENTS = ["unhandledRejection", "uncaughtException"] as const;
const listeners = new Set<(error: unknown) => void>();

function notifyAll(error: unknown): void {
  for (const listener of listeners) listener(error);
}

/** An error in a plugin's background work cannot be traced to one run, so every run in progress is told of it. */
export function watchStrayErrors(listener: (error: unknown) => void): () => void {
  if (listeners.size === 0) for (const event of EVENTS) process.on(event, notifyAll);
  listeners.add(listener);
  return () => {
    listeners.delete(listener);
    if (listeners.size === 0) for (const event of EVENTS) process.off(event, notifyAll);
  };
}
