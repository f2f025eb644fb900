// Arithmetic, by a parser of its own, so that an expression is never run as code. From loosest to tightest:
//   sum      a + b, a - b
//   product  a * b, a / b, a // b, a % b
//   signed   -a, +a
//   power    a ** b, a ^ b, from the right
//   atom     a number, a constant, a function's call, or a sum in brackets
import { quote } from "@trust-boundary/contract";
import type { Handler } from "./handler.ts";

const MAX_LENGTH = 1000;
const TOKEN = /(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|[a-z]\w*|\*\*|\/\/|\S/gi;
const SPELLINGS: Record<string, string> = { "×": "*", "÷": "/", "−": "-", "^": "**" };
const CONSTANTS = new Map([
  ["pi", Math.PI],
  ["e", Math.E],
]);
const OF_ONE = ["abs", "sqrt", "floor", "ceil", "exp", "log", "log2", "log10", "sin", "cos", "tan"] as const;

class CalculationError extends Error {}

function callFunction(name: string, values: number[]): number {
  const [first = 0, second = 0] = values;
  const ofOne = OF_ONE.find((each) => each === name);
  if (ofOne && values.length === 1) return Math[ofOne](first);
  if (name === "min" || name === "max") return Math[name](...values);
  if (name === "pow" && values.length === 2) return first ** second;
  if (name === "round" && values.length <= 2) return Math.round(first * 10 ** second) / 10 ** second;
  const known = `${OF_ONE.join(", ")}, min, max, pow and round`;
  throw new CalculationError(`There is no function ${quote(name)} of ${values.length} numbers. There are ${known}.`);
}

/** Past this size a double has lost its last digits, which are all that a remainder or a small difference is made of. */
function assertExact(...values: number[]): void {
  if (values.some((value) => Math.abs(value) > Number.MAX_SAFE_INTEGER))
    throw new CalculationError("A number in it is too large for the result to be exact.");
}

/** The two as whole numbers of their smallest decimal place, in which 100.1 - 100 has no error, and that place. */
function inUnits(left: number, right: number): [left: number, right: number, scale: number] {
  const places = Math.max(...[left, right].map((value) => /\.(\d+)$/.exec(String(value))?.[1]?.length ?? 0));
  const scale = 10 ** places;
  const [a, b] = [Math.round(left * scale), Math.round(right * scale)];
  const isExact = Number.isSafeInteger(Math.abs(a) + Math.abs(b)) && a / scale === left && b / scale === right;
  return isExact ? [a, b, scale] : [left, right, 1];
}

function add(left: number, right: number): number {
  if (Math.abs(left + right) < Math.abs(left) / 2) assertExact(left, right);
  const [a, b, scale] = inUnits(left, right);
  return (a + b) / scale;
}

function divide(operator: string, left: number, right: number): number {
  if (right === 0) throw new CalculationError("It divides by zero.");
  if (operator === "/") return left / right;
  assertExact(left, right);
  const [a, b, scale] = inUnits(left, right);
  const rest = a % b;
  // The remainder has the divisor's sign, so that it agrees with `//`, which rounds down.
  const remainder = rest !== 0 && rest < 0 !== b < 0 ? rest + b : rest;
  return operator === "%" ? remainder / scale : Math.round((a - remainder) / b);
}

function finite(value: number): number {
  if (!Number.isFinite(value)) throw new CalculationError("The result is too large, or is not a real number.");
  return value;
}

class Calculation {
  readonly #tokens: string[];
  #at = 0;

  constructor(expression: string) {
    this.#tokens = (expression.toLowerCase().match(TOKEN) ?? []).map((token) =>
      token.length === 1 ? (SPELLINGS[token] ?? token) : token,
    );
  }

  result(): number {
    const value = this.#sum();
    if (this.#at < this.#tokens.length) throw this.#unexpected();
    return value;
  }

  #unexpected(): CalculationError {
    const token = this.#tokens[this.#at];
    return new CalculationError(token === undefined ? "It ends too early." : `${quote(token)} is not expected there.`);
  }

  #take(...wanted: string[]): string | undefined {
    return wanted.includes(this.#tokens[this.#at] ?? "") ? this.#tokens[this.#at++] : undefined;
  }

  #sum(): number {
    let value = this.#product();
    for (let operator = this.#take("+", "-"); operator; operator = this.#take("+", "-"))
      value = finite(add(value, operator === "+" ? this.#product() : -this.#product()));
    return value;
  }

  #product(): number {
    const operators = ["*", "/", "//", "%"];
    let value = this.#signed();
    for (let operator = this.#take(...operators); operator; operator = this.#take(...operators))
      value = finite(operator === "*" ? value * this.#signed() : divide(operator, value, this.#signed()));
    return value;
  }

  #signed(): number {
    const sign = this.#take("+", "-");
    if (sign) return sign === "-" ? -this.#signed() : this.#signed();
    const base = finite(this.#atom());
    return this.#take("**") ? finite(base ** this.#signed()) : base;
  }

  #atom(): number {
    if (this.#take("(")) return this.#closed(this.#sum());
    const token = this.#tokens[this.#at] ?? "";
    const value = /^\.?\d/.test(token) ? Number(token) : CONSTANTS.get(token);
    const isCall = /^[a-z]/.test(token) && this.#tokens[this.#at + 1] === "(";
    if (value === undefined && !isCall) throw this.#unexpected();
    this.#at += value === undefined ? 2 : 1;
    if (value !== undefined) return value;
    const values = [this.#sum()];
    while (this.#take(",")) values.push(this.#sum());
    return this.#closed(callFunction(token, values));
  }

  #closed(value: number): number {
    if (!this.#take(")")) throw this.#unexpected();
    return value;
  }
}

export const calculator: Handler = ({ expression }) => {
  if (typeof expression !== "string" || expression.length > MAX_LENGTH)
    return { error: `"expression" must be text of up to ${MAX_LENGTH} characters.` };
  try {
    const value = new Calculation(expression).result();
    // Noise after a run of zeros or nines is dropped, so 0.1 + 0.2 gives 0.3.
    const isWhole = Number.isSafeInteger(value);
    const tidied = Number(value.toPrecision(15));
    const result = (!isWhole && tidied === Number(value.toPrecision(12)) ? tidied : value) || 0;
    return { output: { expression, result, ...(!isWhole && Number.isInteger(value) && { rounded: true }) } };
  } catch (error) {
    if (!(error instanceof CalculationError)) throw error;
    return { error: `The expression cannot be worked out. ${error.message}` };
  }
};
