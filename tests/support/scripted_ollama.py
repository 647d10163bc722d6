"""A stand-in for Ollama's HTTP API. A test queues replies, then looks at what the model was sent."""

import hashlib
import json
import re
import threading
import zlib
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

DIMENSIONS = 512
# Words that the stand-in embedder takes to mean the same, so that a test can match by meaning alone.
TOPICS = [
    {"allergic", "peanuts", "snack", "eat"},
    {"bike", "bicycle", "chain", "cycling"},
    {"sourdough", "bread", "loaf", "bake"},
]
OVERFLOW_ERRORS = {
    "ollama runner": "the input length exceeds the context length",
    "llama-server": '{"error":{"code":400,"message":"request (9000 tokens) exceeds the available context '
    'size (8192 tokens), try increasing it","type":"exceed_context_size_error"}}',
    "no context shift": "the prompt is longer than the context length currently available to the model",
    "mlx": "input length (9000 tokens) exceeds the model's maximum context length (8192 tokens)",
}
MALFORMED_CALL_ERRORS = {
    "gemma4 prefix": "expected 'call:' prefix",
    "gemma4 brace": "expected '{' in tool call",
    "gemma4 arguments": "invalid character '2' looking for beginning of object key string\n"
    "repair failed to produce valid JSON arguments",
    "qwen xml": "XML syntax error on line 8: element <function> closed by </parameter>",
    "qwen element": "expected element type <function> but have <parameter>",
    "qwen no xml": "EOF",
    "qwen json": "failed to parse JSON: unexpected end of JSON input",
    "gpt-oss": "error parsing tool call: invalid character ']' after object key:value pair",
}


@dataclass
class Refusal:
    """In place of a reply: an error before any output."""

    status: int
    message: str


HANG_UP = object()  # in a reply: the connection drops
DONE = {"done": True, "done_reason": "stop"}


def text(*pieces):
    return [{"message": {"role": "assistant", "content": piece}} for piece in pieces]


def says(*pieces):
    """A reply is a list of lines. A threading.Event among them holds the rest back until it is set."""
    return [*text(*pieces), DONE]


def slowly(reply):
    """A hundred tokens a second, of four characters each."""
    tokens = text(*(reply[start : start + 4] for start in range(0, len(reply), 4)))
    return [*(each for token in tokens for each in (token, _Pause())), DONE]


class _Pause(threading.Event):
    def wait(self, _=None):
        return super().wait(0.01)


def calls(name, /, **arguments):
    call = {"id": f"call_{name}", "function": {"index": 0, "name": name, "arguments": arguments}}
    return [{"message": {"role": "assistant", "content": "", "tool_calls": [call]}}, DONE]


@dataclass
class Model:
    size: int = 10**9
    capabilities: tuple = ("completion", "tools")
    context_length: int = 8192
    parameter_count: int = 8 * 10**9
    template: str = ""
    parameters: str = ""
    renderer: str = ""
    weights: str | None = None
    """The name of another model that this one was made from."""
    listing: dict = field(default_factory=dict)


class ScriptedOllama(ThreadingHTTPServer):
    def __init__(self, port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.models = {"test:1b": Model(), "embed:latest": Model(capabilities=("embedding",))}
        self.version = "0.40.26"
        """With None, `/api/version` returns 404."""
        self.resident = []
        self.process_fields = {}
        """By model: fields that override its entry in `/api/ps`."""
        self.loads = []
        """What was resident after each load. Like an Ollama with memory to spare, it never evicts."""
        self.responders = {}
        """By model: a function from a request to its reply, in place of the queue."""
        self.replies = deque()
        self.pull_replies = deque()
        self.chats = []
        self.read_aheads = []
        self.read_ahead_gate = threading.Event()
        self.read_ahead_gate.set()
        self.read_ahead_seconds = 0.01
        self.first_token = None
        """With a token here, a one-token request for log probabilities gets it, as certain."""
        self.first_schema_token = "x"
        """The reply to a one-token request with `format`. A runner that enforces it would send a brace."""
        self.embedded = []
        self.blobs = {}
        self.created = []
        self.hang_ups = 0

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def weights_of(self, name):
        return self.models.get(name, Model()).weights or name

    def will(self, *replies):
        self.replies.extend(replies)

    @property
    def last_message(self):
        return self.chats[-1]["messages"][-1]["content"]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        ollama = self.server
        if self.path == "/api/tags":
            models = ollama.models.items()
            self._json(
                {"models": [{"name": n, "digest": repr(m), "size": m.size, **m.listing} for n, m in models]}
            )
        elif self.path == "/api/ps":
            self._json(
                {
                    "models": [
                        {"name": name, "size": ollama.models.get(name, Model()).size}
                        | ollama.process_fields.get(name, {})
                        for name in ollama.resident
                    ]
                }
            )
        elif self.path == "/api/version" and ollama.version:
            self._json({"version": ollama.version})
        else:
            self._send(404, b"404 page not found")

    def do_HEAD(self):
        self._send(200 if self.path.rpartition("/")[2] in self.server.blobs else 404, b"")

    def do_POST(self):
        body = self._body()
        if self.path.startswith("/api/blobs/"):
            self.server.blobs[f"sha256:{hashlib.sha256(body).hexdigest()}"] = body
            return self._send(201, b"")
        if not body:  # its sender was killed
            return None
        request = json.loads(body)
        action = self.path.removeprefix("/api/")
        if action in ("chat", "show", "embed") and request["model"] not in self.server.models:
            name = f"{request['model']}:latest"
            if name not in self.server.models:
                return self._json({"error": f"model '{request['model']}' not found"}, 404)
            request["model"] = name
        return getattr(self, f"_{action}")(request)

    def _show(self, request):
        model = self.server.models[request["model"]]
        info = {"general.architecture": "llama", "llama.context_length": model.context_length}
        info["general.parameter_count"] = model.parameter_count
        shown = {
            "capabilities": model.capabilities,
            "modelfile": f"# FROM {request['model']}\n\nFROM /blobs/{model.weights or request['model']}\n",
            "template": model.template,
            "parameters": model.parameters,
        }
        if model.renderer:
            shown["modelfile"] += f"RENDERER {model.renderer}\n"
            if (self.server.version or "").startswith("0.40."):
                shown["renderer"] = model.renderer
        self._json({"model_info": info, **shown})

    def _embed(self, request):
        self.server.embedded += request["input"]
        self._json({"embeddings": [_embedding(each, request["model"]) for each in request["input"]]})

    def _chat(self, request):
        ollama = self.server
        if request.get("tools") and "tools" not in ollama.models[request["model"]].capabilities:
            return self._json({"error": f"{request['model']} does not support tools"}, 400)
        runner = ollama.weights_of(request["model"])
        if request["keep_alive"] == 0:
            ollama.resident[:] = [name for name in ollama.resident if ollama.weights_of(name) != runner]
            return self._json({"done": True, "done_reason": "unload"})
        if runner not in map(ollama.weights_of, ollama.resident):
            ollama.resident.append(request["model"])
            ollama.loads.append(list(ollama.resident))
        counts = {"prompt_eval_count": len(json.dumps([request["messages"], request.get("tools")])) // 4}
        if request["options"].get("num_predict") == 1:
            ollama.read_aheads.append(request)
            last = {
                "done": True,
                "done_reason": "length",
                "prompt_eval_duration": int(ollama.read_ahead_seconds * 1e9),
            }
            if ollama.first_token and request.get("logprobs"):
                certain = {"token": ollama.first_token, "logprob": 0}
                last["logprobs"] = [certain | {"top_logprobs": [certain]}]
            token = ollama.first_schema_token if request.get("format") else "x"
            return self._stream([ollama.read_ahead_gate, *text(token), last | counts])
        ollama.chats.append(request)
        if respond := ollama.responders.get(request["model"]):
            reply = respond(request)
        else:
            reply = ollama.replies.popleft() if ollama.replies else Refusal(418, "the test queued no reply")
        if isinstance(reply, Refusal):
            return self._json({"error": reply.message}, reply.status)
        counts |= {"eval_count": 20, "eval_duration": 20 * 10**7}
        lines = [counts | line if isinstance(line, dict) and line.get("done") else line for line in reply]
        return self._stream(lines if request.get("stream", True) else _as_one(lines))

    def _pull(self, request):
        lines = self.server.pull_replies.popleft()
        self._stream(lines, on_success=lambda: self.server.models.update({request["model"]: Model()}))

    def _create(self, request):
        ollama = self.server
        assert set(request.get("files", {}).values()) <= ollama.blobs.keys()
        ollama.created.append(request)
        template = request.get("template", "<|im_start|>{{ .Prompt }}")
        capabilities = ("completion", "tools") if ".Tools" in template else ("completion",)
        if "template" not in request and (base := ollama.models.get(request.get("from"))):
            capabilities = base.capabilities
        ollama.models[request["model"]] = Model(template=template, capabilities=capabilities)
        self._stream([{"status": "converting model"}, {"status": "success"}])

    def _stream(self, lines, on_success=None):
        """Like Ollama, it sends no headers until there is output."""
        started = False
        for line in [*lines, b""]:
            if isinstance(line, threading.Event):
                line.wait(200)
                continue
            if line is HANG_UP:
                self.close_connection = True
                return
            if not started:
                started = True
                self.send_response(200)
                self.send_header("transfer-encoding", "chunked")
                self.end_headers()
            if on_success and line == {"status": "success"}:
                on_success()
            data = line if isinstance(line, bytes) else json.dumps(line, ensure_ascii=False).encode() + b"\n"
            try:
                self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
            except ConnectionError:
                self.server.hang_ups += 1
                raise

    def _body(self):
        if "content-length" in self.headers:
            return self.rfile.read(int(self.headers["content-length"]))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return body

    def _json(self, reply, status=200):
        self._send(status, json.dumps(reply).encode())

    def _send(self, status, body):
        self.send_response(status)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def _as_one(lines):
    """Without streaming, the last line holds all of the text."""
    pieces = [line for line in lines if isinstance(line, dict) and "message" in line]
    (whole,) = text("".join(piece["message"]["content"] for piece in pieces))
    if made := [call for piece in pieces for call in piece["message"].get("tool_calls", [])]:
        whole["message"]["tool_calls"] = made
    rest = [line for line in lines if line not in pieces]
    return [line | whole if isinstance(line, dict) and line.get("done") else line for line in rest]


def _embedding(passage, model):
    """Each model has a space of its own, of the same size."""
    vector = [0.0] * DIMENSIONS
    for word in set(re.findall(r"\w{3,}", passage.lower())) or {""}:
        topic = next((min(words) for words in TOPICS if word in words), None)
        vector[zlib.crc32(f"{model} {topic or word}".encode()) % DIMENSIONS] += 4 if topic else 1
    return vector
