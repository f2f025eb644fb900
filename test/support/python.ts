/** Writes plain data as Python prints it. */
export function repr(value: unknown): string {
  if (value === null) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value === "number") return Number.isSafeInteger(value) ? String(value) : value.toExponential();
  if (Array.isArray(value)) return `[${value.map(repr).join(", ")}]`;
  if (typeof value !== "string") {
    const pairs = Object.entries(value as object).map(([key, item]) => `${repr(key)}: ${repr(item)}`);
    return `{${pairs.join(", ")}}`;
  }
  const escaped = value.replace(/[\\']/g, "\\$&").replace(/[^ -~]/gu, (character) => {
    const hex = character.codePointAt(0).toString(16);
    const [letter, width] = hex.length <= 2 ? ["x", 2] : hex.length <= 4 ? ["u", 4] : ["U", 8];
    return `\\${letter}${hex.padStart(width, "0")}`;
  });
  return `'${escaped}'`;
}
