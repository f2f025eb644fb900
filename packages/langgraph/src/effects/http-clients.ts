// Brings the requests of `fetch`, `http` and `https` to http.ts.
import { syncBuiltinESMExports } from "node:module";
import { ClientRequestInterceptor } from "@mswjs/interceptors/ClientRequest";
import { projectLine } from "../core/caller.ts";
import { currentScope, withScope } from "../core/scope.ts";
import { keepRunOpen } from "../process/channel.ts";
import { answerRequest } from "./http.ts";

/** Whether the request is a real model's, or part of an effect that the host has let happen. */
export function isAccountedFor(): boolean {
  const { inEffect, providerCall } = currentScope();
  return Boolean(inEffect ?? providerCall);
}

export function interceptFetch(): void {
  const next = globalThis.fetch;
  globalThis.fetch = async function fetch(input, init) {
    const isHttp = /^https?:/i.test(input instanceof Request ? input.url : String(input));
    if (!isHttp || isAccountedFor()) return next(input, init);
    const request = new Request(input, init);
    request.signal.throwIfAborted();
    const send = (): Promise<Response> =>
      withScope({ inEffect: true }, () => next(request, init?.dispatcher && { dispatcher: init.dispatcher }));
    return (await answerRequest(request, { at: projectLine(), send })) ?? send();
  };
}

/** On a connection that is kept alive, a client would wait for ever for the end of a body of unknown length. */
async function withLength(response: Response): Promise<Response> {
  if (!response.body) return response;
  const body = await response.arrayBuffer();
  const headers = new Headers(response.headers);
  headers.set("content-length", String(body.byteLength));
  return new Response(body, { status: response.status, statusText: response.statusText, headers });
}

export function interceptClientRequests(): void {
  const interceptor = new ClientRequestInterceptor();
  interceptor.apply();
  interceptor.on("request", async ({ request, controller }) => {
    // An upgrade, as to a WebSocket, has no response that could be stood in for.
    if (isAccountedFor() || request.headers.has("upgrade")) return;
    const response = await keepRunOpen(answerRequest(request).then((answer) => answer && withLength(answer)));
    if (response) controller.respondWith(response);
  });
  syncBuiltinESMExports();
}
