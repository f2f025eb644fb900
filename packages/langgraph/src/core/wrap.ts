export type Method<This = unknown> = (this: This, ...args: unknown[]) => unknown;

/** A class from the agent's LangChain, which the probe knows only by shape. */
export interface Class<Instance = object> {
  new (...args: unknown[]): Instance;
  prototype: Instance;
}

/** Replaces a method with one built from it. Does nothing where this version has no such method. */
export function wrap<This = unknown>(
  holder: object,
  name: string,
  make: (original: Method<This>) => Method<This>,
): void {
  const original: unknown = Reflect.get(holder, name);
  if (typeof original !== "function") return;
  const value = make(original as Method<This>);
  // Symbols carry such things as a function's promisified form.
  for (const key of Object.getOwnPropertySymbols(original)) Reflect.set(value, key, Reflect.get(original, key));
  const enumerable = Object.prototype.propertyIsEnumerable.call(holder, name);
  Object.defineProperty(holder, name, { value, writable: true, configurable: true, enumerable });
}

/**
 * Reports each instance of `target` and its subclasses, before their own fields are set. `super()` calls whatever a
 * constructor's prototype is at that moment, so a class can be slipped in between without changing any instance.
 */
export function onConstruct<Instance>(target: Class<Instance>, report: (instance: Instance) => void): void {
  const Parent: Class = Object.getPrototypeOf(target);
  class Between extends Parent {
    constructor(...args: unknown[]) {
      super(...args);
      report(this as unknown as Instance);
    }
  }
  // LangChain names a class by comparing its static members with its parent's.
  Object.defineProperty(Between, "name", { value: Parent.name });
  Object.setPrototypeOf(target, Between);
}
