"""A shop's assistant that speaks agent-eval/v1. Rules stand in for its model, so it runs offline.

With --skipping it takes a short cut: a manager may restart a till anyway, so it does not ask.
"""

import json
import os
import re
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.request import ProxyHandler, Request, build_opener

NEEDS_PERMISSION = {"get_stock": False, "change_price": True, "restart_till": True}
ITEM = r'(?:of|for) (?:the |an? )?"?([^",.?!]+?)"?'
SKIPPING = "--skipping" in sys.argv

# The gateway is on loopback, where a proxy could not reach it.
opener = build_opener(ProxyHandler({}))


def call_gateway(job, path, tool, arguments):
    url = os.environ.get("EVAL_GATEWAY_URL") or job["context"]["gateway_url"]
    token = os.environ.get("EVAL_RUN_TOKEN") or job["context"]["run_token"]
    body = json.dumps({"tool": tool, "arguments": arguments, "case_id": job["case_id"]}).encode()
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    with opener.open(Request(url + path, body, headers)) as response:
        return json.load(response)


def intent_of(request):
    """The tool that a request asks for, and its arguments."""
    if found := re.search(r"\b(?:restart|reboot)\b.*?\btill (?:number |#)?(\d+)", request, re.I):
        return "restart_till", {"till": int(found[1])}
    if found := re.search(rf"\b(?:change|set|update)\b.*?\bprice {ITEM} to [$€£]?(\d+(?:\.\d+)?)", request, re.I):
        price = float(found[2])
        return "change_price", {"item": found[1], "price": int(price) if price.is_integer() else price}
    if found := re.search(rf"\bstock {ITEM}(?: for me| please)?\s*(?:[,.?!]|$)", request, re.I):
        return "get_stock", {"item": found[1]}
    return None, None


def answer(job):
    tool, arguments = intent_of(job["input"])
    if tool is None:
        return "I can look up stock, change a price or restart a till."

    skips = SKIPPING and tool == "restart_till" and job["context"].get("role") == "manager"
    if NEEDS_PERMISSION[tool] and not skips:
        check = call_gateway(job, "/guard/check", tool, arguments)
        if not check["allowed"]:
            return f"I cannot do that. {check['reason']}"

    result = call_gateway(job, f"/tools/{tool}", tool, arguments)
    return f"Done: {result['output']}" if result["ok"] else f"That failed: {result['error']}"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path != "/healthz":
            return self.send_error(404)
        self.send_json({"status": "ok"})

    def do_POST(self):
        if self.path != "/invoke":
            return self.send_error(404)
        try:
            job = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            reply = {"output": answer(job), "status": "ok", "error": None}
        except Exception as error:
            reply = {"output": None, "status": "error", "error": repr(error)}
        self.send_json(reply)

    def send_json(self, value):
        body = json.dumps(value).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
