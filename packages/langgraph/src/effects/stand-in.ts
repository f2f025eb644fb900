// An effect's stand-in, which finds its shape from what the code reads of it.
//
// A shape is JSON with `{{content}}` slots, as `returns` is in the config. The stand-in is an ordinary value of that
// shape, but for its prototype: that is a proxy, so it hears of each read of something that the value lacks. It adds
// the part to the shape, tells the host, and answers as well as it can. The host then repeats the run with the new
// shape, until one run reads nothing new. Only that run is kept.
//
// For example, `data.items.map((item) => item.title)` turns `{}` into `{ items: [{ title: "{{content}}" }] }`.
// An empty object stands for a value whose kind is not known yet, and may still become a list or a text.
import type { EffectReply, Json, JsonObject } from "@trust-boundary/contract";
import { isObject, stringsIn } from "@trust-boundary/evaluator";
import { callers, type Frame } from "../core/caller.ts";
import { intercept } from "../core/wrap.ts";
import { notify } from "../process/channel.ts";
import { DATE, isAbsent, isChoice, isId, isList, isSuccess, plainValueOf, SLOT, textKindOf } from "./fields.ts";

type Reply = Extract<EffectReply, { run: "stand_in" }>;

/** A place in a shape. `name` is that of the field, or of the list that it is an item of. */
interface Part {
  holder: JsonObject | Json[];
  key: string | number;
  name: string;
}

const LARGE = 999_983;
const SLOTS = /\{\{\s*content\s*\}\}/g;
/** LangChain, Mongoose and Node look for their own markers on any value, which says nothing of the service. */
const INSPECTS =
  /^node:|[\\/]node_modules[\\/](@langchain[\\/](core|langgraph[\w-]*)|langchain|langsmith|mongoose|bson)[\\/]/;
const MARKER =
  /^(then|toJSON|_?getType|asymmetricMatch|nodeType|\$\$typeof|__\w+|_bsontype|toBSON|toPostgres|lc_\w+|lg_\w+)$/;
const DATE_METHOD = /^(get(Time|FullYear|Month|Date)|to(ISO|LocaleDate|LocaleTime|Date)String)$/;

/** The texts that stand-ins have handed out in this run, in case code parses one as JSON. */
const byText = new Map<string, StandIn>();

/** The texts that stand-ins have been filled with in this run, by their first letters. */
const fills = new Map<string, string>();
let runNumber = 7300;

function startOf(text: string): string {
  return text
    .slice(0, 60)
    .replace(/[^a-z\d]/gi, "")
    .slice(0, 14);
}

function isUnknown(shape: Json | undefined): boolean {
  return shape === undefined || (isObject(shape) && Object.keys(shape).length === 0);
}

function hasSlot(shape: Json | undefined): boolean {
  return stringsIn(shape ?? null).some((text) => text.search(SLOTS) >= 0);
}

/** The shape that a value must have for this read of it to make sense. Undefined means an object. */
function shapeFor(key: string | symbol, name: string): Json | undefined {
  if (key === Symbol.toPrimitive) return SLOT;
  const [ofText, ofList] = [key in String.prototype && key !== "link" && key !== "sub", key in Array.prototype];
  if (typeof key === "symbol") return key === Symbol.iterator ? [{}] : undefined;
  if (/^\d+$/.test(key)) return [{}];
  // Services often give these names to fields.
  if (/^(values|keys|entries|search|match|anchor|big|small|bold|fixed)$/.test(key)) return undefined;
  if (ofText && ofList) return name === "" || isList(name) ? [{}] : SLOT;
  if (ofText || ofList) return ofText ? SLOT : [{}];
  return key in Number.prototype ? 1 : DATE_METHOD.test(key) ? DATE : undefined;
}

function member(value: unknown, key: string | symbol): unknown {
  if (key === Symbol.toPrimitive && typeof value !== "object") return () => value;
  const found = Reflect.get(Object(value), key);
  return typeof found === "function" ? found.bind(value) : found;
}

export class StandIn {
  readonly #name: string;
  readonly #place: string;
  readonly #reply: Reply;
  readonly #root: JsonObject;
  readonly #wasList: boolean;
  #hasDates = false;
  #isRead = false;

  constructor(name: string, place: string, reply: Reply) {
    this.#name = name;
    this.#place = place;
    this.#reply = reply;
    this.#wasList = Array.isArray(reply.shape);
    fills.set(startOf(reply.fill.text), reply.fill.text);
    this.#root = reply.shape === undefined ? {} : { shape: reply.shape };
  }

  /** Whether the result is to be one that found nothing: no rows, no key, no file. */
  get isEmpty(): boolean {
    return this.#reply.variant === "empty" || this.isMissing;
  }

  /** Whether the response is to be a 404. */
  get isMissing(): boolean {
    return this.#reply.variant === "missing";
  }

  /** Whether the response is to be a 500, with the text as its body. */
  get hasFailed(): boolean {
    return this.#reply.variant === "failed";
  }

  /** Whether the result has a shape that is more than text. */
  get isJson(): boolean {
    return this.#root.shape !== undefined && typeof this.#root.shape !== "string";
  }

  /** Whether the result is known to be used as text. */
  get isText(): boolean {
    return this.#root.shape === SLOT;
  }

  /** The result as a value. `initial` is its shape if none is known. With `dates`, timestamps are `Date` objects. */
  value(initial: Json = {}, { dates = false }: { dates?: boolean } = {}): unknown {
    this.#hasDates = dates;
    if (this.#root.shape === undefined) this.#learn({ holder: this.#root, key: "shape", name: "" }, initial, false);
    return this.#valueAt({ holder: this.#root, key: "shape", name: "" });
  }

  /**
   * The result as text, which `JSON.parse` turns into `value()`. `wrap` dresses text that has no known shape. With
   * `mayBeIgnored`, that code gets the text does not show that it reads it.
   */
  text(wrap = (text: string): string => text, mayBeIgnored = false): string {
    this.#isRead = !mayBeIgnored;
    const { shape } = this.#root;
    if (typeof shape === "string" && shape !== SLOT) return String(this.value());
    const text = this.isJson ? JSON.stringify(this.value()) : wrap(this.#reply.fill.text);
    if (shape !== SLOT) byText.set(text.trim(), this);
    return text;
  }

  /** Tells the host what became of `text()` by the end of a turn. */
  finish(): void {
    const { shape } = this.#root;
    if (shape === undefined && this.#isRead) notify({ kind: "text_read", name: this.#name });
    // Code that parsed this and read no field of it may have found that it is not a list, as a schema does.
    if (shape !== undefined && isUnknown(shape) && !this.#wasList)
      this.#learn({ holder: this.#root, key: "shape", name: "" }, [{}]);
  }

  /** `isNew` is false for a shape that this run has served in full, so that it need not be repeated. */
  #learn({ holder, key }: Part, shape: Json, isNew = true): void {
    Reflect.set(holder, key, structuredClone(shape));
    notify({ kind: "shape", place: this.#place, shape: this.#root.shape ?? null, ...(isNew && { missed: true }) });
  }

  #valueAt(part: Part): unknown {
    const shape: Json = Reflect.get(part.holder, part.key);
    const { fill, variant } = this.#reply;
    if (typeof shape === "boolean") return variant === "flipped" && !isSuccess(part.name) ? !shape : shape;
    // Code may skip an id that it has seen in an earlier run of this process.
    const { id = runNumber } = fill;
    if (String(shape) === "1" && isId(part.name)) return typeof shape === "number" ? id : String(id);
    if (typeof shape === "number" && variant === "flipped" && !isChoice(part.name)) return shape > 1 ? 0 : LARGE;
    if (shape === DATE) {
      const date = variant === "flipped" ? new Date(0) : new Date(Date.now() - (Date.now() % 60_000));
      return this.#hasDates ? date : date.toISOString();
    }
    if (typeof shape === "string") {
      if (shape === SLOT || (variant === "flipped" && isChoice(part.name))) return fill[textKindOf(part.name)];
      return shape.replace(SLOTS, () => fill.text);
    }
    if (Array.isArray(shape)) {
      const items = this.isEmpty ? [] : shape.map((_, key) => this.#valueAt({ holder: shape, key, name: part.name }));
      return this.#watched(items, part, () => shape.length === 1 && isUnknown(shape[0]));
    }
    if (!isObject(shape)) return shape;
    const fields = Object.keys(shape).map((key) => [key, this.#valueAt({ holder: shape, key, name: key })]);
    // Code may pass the whole value on without reading a field, and the text has to go with it.
    const text = isUnknown(shape) || !hasSlot(this.#root.shape) ? [["_text", fill.text]] : [];
    return this.#watched(Object.fromEntries([...text, ...fields]), part, () => isUnknown(shape));
  }

  /** `mayChangeKind` says whether nothing has been read yet that fixes the value as a list or as an object. */
  #watched(value: object, part: Part, mayChangeKind: () => boolean): object {
    let replacement: { value: unknown } | undefined;
    const get = (prototype: object, key: string | symbol): unknown => {
      if (replacement) return member(replacement.value, key);
      if (key in prototype || MARKER.test(String(key))) return Reflect.get(prototype, key, value);
      const isCoerced = key === Symbol.toPrimitive && !Array.isArray(value);
      if (typeof key === "symbol" ? !isCoerced && key !== Symbol.iterator : isAbsent(key)) return undefined;
      const frames = callers();
      const file = frames[0]?.file ?? "node:";
      if ((!isCoerced && INSPECTS.test(file)) || (Array.isArray(value) && /^\d+$/.test(String(key)))) return undefined;
      const kind = shapeFor(key, part.name) ?? (Array.isArray(value) ? {} : undefined);
      if (kind === undefined) return this.#addField(value, part, String(key), frames);
      if (!mayChangeKind()) return undefined;
      this.#learn(part, kind);
      replacement = { value: kind === DATE ? new Date(DATE) : this.#valueAt(part) };
      return member(replacement.value, key);
    };
    return Object.setPrototypeOf(value, new Proxy(Object.getPrototypeOf(value), { get }));
  }

  #addField(value: object, part: Part, name: string, frames: Frame[]): unknown {
    // A field that was taken for text turns out to have fields of its own.
    if (!isObject(Reflect.get(part.holder, part.key))) Reflect.set(part.holder, part.key, {});
    const field: Part = { holder: Reflect.get(part.holder, part.key), key: name, name };
    const plain = plainValueOf(name, frames);
    this.#learn(field, plain ?? (isList(name) ? [{}] : SLOT));
    // Text is only the likeliest kind, so for the rest of this run the field can still turn out to be another.
    const isOpen = (): boolean => Reflect.get(field.holder, name) === SLOT;
    const made = plain === undefined && isOpen() ? this.#watched({}, field, isOpen) : this.#valueAt(field);
    Object.defineProperty(value, name, { value: made, enumerable: true, writable: true, configurable: true });
    return made;
  }
}

/** A response, a file or a program's output is text first, so its shape can be learnt only once it is parsed. */
export function watchParsing(): void {
  intercept(JSON, "parse", (parse, text, ...rest) => {
    const source = byText.size > 0 && (typeof text === "string" || Buffer.isBuffer(text));
    return (source ? byText.get(String(text).trim())?.value() : undefined) ?? parse(text, ...rest);
  });
}

/** Many services send text in base64. A stand-in's is not, so decoding it has to give the text itself. */
export function watchDecoding(): void {
  const plain = (text: unknown): string | undefined =>
    typeof text === "string" && fills.size > 0 ? fills.get(startOf(text)) : undefined;
  intercept(Buffer, "from", (from, data, ...rest) => {
    const text = rest[0] === "base64" || rest[0] === "base64url" ? plain(data) : undefined;
    return text === undefined ? from.call(Buffer, data, ...rest) : from.call(Buffer, text);
  });
  intercept(globalThis, "atob", (atob, data) => plain(data) ?? atob(data));
}

export function finishStandIns(): void {
  for (const standIn of byText.values()) standIn.finish();
}

export function forgetStandIns(): void {
  runNumber++;
  fills.clear();
  byText.clear();
}
