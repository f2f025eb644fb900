// Follows where each request on a connection begins and ends, which Node's parser does not tell. It shows whether the
// connection has bytes that the server has not been given as a request. Whether they are valid is the parser's concern.
import type { IncomingHttpHeaders } from "node:http";

/** It is more than Node takes in a line. */
const MAX_LINE = 32 * 1024;

export class RequestFraming {
  /** `dropped` is for good: a whole head came, and the parser made no request of it. */
  state: "between" | "head" | "chunk size" | "trailers" | "dropped" = "between";
  readonly #parsed: IncomingHttpHeaders[] = [];
  #bodyLeft = 0;
  #line = "";

  /** Call it for each request that the parser makes, before `push` gets the chunk that ends its head. */
  noteRequest(headers: IncomingHttpHeaders): void {
    this.#parsed.push(headers);
  }

  push(chunk: Buffer): void {
    for (let at = 0; at < chunk.length; ) {
      const skipped = Math.min(this.#bodyLeft, chunk.length - at);
      this.#bodyLeft -= skipped;
      at += skipped;
      const newline = chunk.indexOf("\n", at);
      const end = newline < 0 ? chunk.length : newline;
      this.#line = (this.#line + chunk.toString("latin1", at, end)).slice(0, MAX_LINE);
      at = end + 1;
      const isBlank = this.#line === "" || this.#line === "\r";
      if (this.state === "between" && !isBlank) this.state = "head";
      if (newline >= 0) this.#endLine(isBlank);
    }
  }

  #endLine(isBlank: boolean): void {
    const line = this.#line;
    this.#line = "";
    if (this.state === "chunk size") {
      const size = Number.parseInt(line, 16);
      if (size > 0) this.#bodyLeft = size + "\r\n".length;
      else this.state = "trailers";
    } else if (isBlank && this.state === "trailers") this.state = "between";
    else if (isBlank && this.state === "head") {
      const headers = this.#parsed.shift();
      this.#bodyLeft = Number(headers?.["content-length"] ?? 0);
      this.state = !headers ? "dropped" : headers["transfer-encoding"] ? "chunk size" : "between";
    }
  }
}
