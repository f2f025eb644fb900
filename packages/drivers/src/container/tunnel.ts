// Carries many connections over one pair of pipes, as lines of JSON. The host and the relay each have one end.
//
// A connection has one chunk under way in each direction, and the next is sent only once that has been read. So a slow
// reader holds up its own connection and no other, and memory is bounded. A connection counts as open until both ends
// have closed it. This file is bundled into the relay, and must import nothing but Node.
import { EventEmitter } from "node:events";
import { createInterface } from "node:readline";
import { Duplex, type Readable, type Writable } from "node:stream";

type ChannelFrame = { id: number } & (
  | { type: "open" | "read" | "end" }
  | { type: "data"; base64: string }
  | { type: "close"; code?: string }
);
type Frame<Note> = ChannelFrame | { type: "note"; note: Note };

class Channel extends Duplex {
  isPeerClosed = false;
  readonly #id: number;
  readonly #send: (frame: ChannelFrame) => void;
  #onRead: (() => void) | undefined;
  #owesRead = false;

  constructor(id: number, send: (frame: ChannelFrame) => void) {
    super({ allowHalfOpen: true });
    this.#id = id;
    this.#send = send;
    // Whoever uses the connection hears of its errors too. One that nobody uses yet must not end the process.
    this.on("error", () => {});
  }

  receive(frame: ChannelFrame): void {
    if (frame.type === "data") {
      this.#owesRead = true;
      if (this.push(Buffer.from(frame.base64, "base64"))) this._read();
    } else if (frame.type === "read") this.#finishWrite();
    // An HTTP server drops a request whose connection ends in the same tick, before it has read the body.
    else if (frame.type === "end") setImmediate(() => this.push(null));
    else if (frame.type === "close") this.#closeByPeer(frame.code);
  }

  override _read(): void {
    if (this.#owesRead && !this.destroyed) this.#send({ type: "read", id: this.#id });
    this.#owesRead = false;
  }

  override _write(chunk: Buffer, _encoding: string, done: () => void): void {
    this.#onRead = done;
    if (this.isPeerClosed || chunk.length === 0) this.#finishWrite();
    else this.#send({ type: "data", id: this.#id, base64: chunk.toString("base64") });
  }

  override _final(done: () => void): void {
    this.#send({ type: "end", id: this.#id });
    done();
  }

  override _destroy(error: NodeJS.ErrnoException | null, done: (error: Error | null) => void): void {
    this.#send({ type: "close", id: this.#id, code: error?.code });
    done(error);
  }

  #finishWrite(): void {
    const done = this.#onRead;
    this.#onRead = undefined;
    done?.();
  }

  /** Unless the peer failed, what has arrived can still be read. */
  #closeByPeer(code: string | undefined): void {
    this.isPeerClosed = true;
    if (code !== undefined) this.destroy(Object.assign(new Error(code), { code }));
    else if (this.readableEnded) this.destroy();
    else {
      this.#finishWrite();
      this.once("end", () => this.destroy());
      setImmediate(() => this.push(null));
    }
  }
}

interface Events<Note> {
  connection: [Duplex];
  note: [Note];
  /** The pipe has closed, or has carried something that is not a frame. */
  close: [];
}

export class Tunnel<Note> extends EventEmitter<Events<Note>> {
  readonly #output: Writable;
  readonly #channels = new Map<number, Channel>();
  #nextId: number;
  #isClosed = false;

  constructor(input: Readable, output: Writable, side: "host" | "relay") {
    super();
    this.#output = output.on("error", () => this.close());
    // One side has the odd numbers, and the other the even.
    this.#nextId = side === "host" ? 1 : 2;
    createInterface({ input })
      .on("line", (line) => this.#receive(line))
      .on("error", () => this.close())
      .on("close", () => this.close());
  }

  get openCount(): number {
    return this.#channels.size;
  }

  connect(): Duplex {
    if (this.#isClosed) throw Object.assign(new Error("The relay has ended."), { code: "EPIPE" });
    const id = this.#nextId;
    this.#nextId += 2;
    this.#send({ type: "open", id });
    return this.#add(id);
  }

  tell(note: Note): void {
    this.#send({ type: "note", note });
  }

  close(): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    this.emit("close");
    for (const channel of this.#channels.values()) channel.destroy();
    this.#output.end();
  }

  #add(id: number): Channel {
    const channel = new Channel(id, (frame) => {
      this.#send(frame);
      this.#forgetIfClosed(id);
    });
    this.#channels.set(id, channel);
    return channel;
  }

  #forgetIfClosed(id: number): void {
    const channel = this.#channels.get(id);
    if (channel?.destroyed && channel.isPeerClosed) this.#channels.delete(id);
  }

  #send(frame: Frame<Note>): void {
    if (!this.#isClosed) this.#output.write(`${JSON.stringify(frame)}\n`);
  }

  #receive(line: string): void {
    if (this.#isClosed) return;
    try {
      const frame = JSON.parse(line) as Frame<Note>;
      if (frame.type === "note") this.emit("note", frame.note);
      else if (frame.type === "open") this.emit("connection", this.#add(frame.id));
      else {
        this.#channels.get(frame.id)?.receive(frame);
        this.#forgetIfClosed(frame.id);
      }
    } catch {
      this.close();
    }
  }
}
