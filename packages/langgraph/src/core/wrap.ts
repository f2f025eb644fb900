export type Method<This = unknown> = (this: This, ...args: unknown[]) => unknown;

/** A class from the agent's LangChain, which the probe knows only by shape. */
export interface Class<Instance = object> {
  new (...args: unknown[]): Instance;
  prototype: Instance;
}

/** Replaces a method with one built from it, unless this version of the library has no such method. */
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

/** Replaces a method with `replacement`, which is given the original before the caller's arguments. */
export function intercept<This = unknown>(
  holder: object,
  name: string,
  replacement: (this: This, original: Method<This>, ...args: unknown[]) => unknown,
): void {
  wrap<This>(holder, name, (original) => {
    return function (...args) {
      return replacement.call(this, original, ...args);
    };
  });
}

/**
 * Reports each instance of `target` and its subclasses, before their own fields are set. `super()` calls whatever the
 * constructor's prototype is at that moment, so a class can be inserted there without changing any instance.
 */
export function onConstruct<Instance>(target: Class<Instance>, report: (instance: Instance) => void): void {
  const Parent: Class = Object.getPrototypeOf(target);
  class Reporting extends Parent {
    constructor(...args: unknown[]) {
      super(...args);
      report(this as unknown as Instance);
    }
  }
  // LangChain names a class by comparing its static members with its parent's.
  Object.defineProperty(Reporting, "name", { value: Parent.name });
  Object.setPrototypeOf(target, Reporting);
}
