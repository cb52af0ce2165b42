"""A scripted model on loopback that speaks OpenAI Chat Completions.

    with Model(calls(("add", {"a": 1, "b": 2})), says("Three.")) as model:
        ... run an agent whose base URL is model.url ...
        assert model.tool_results() == ["3"]

A turn is a function of the exchange. The last turn also answers all later requests.
"""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PATIENCE = 60
USAGE = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}


class Exchange(BaseHTTPRequestHandler):
    def do_POST(self):
        self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.streaming = False
        self.server.take_turn(self.body)(self)

    def do_GET(self):
        self.reply(200, {"path": self.path})

    def reply(self, status, document):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(document).encode())

    def event(self, data):
        if not self.streaming:
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            self.streaming = True
        self.wfile.write(f"data: {data}\n\n".encode())

    def delta(self, finish=None, **delta):
        chunk = {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}
        self.event(json.dumps(chunk | ({"usage": USAGE} if finish else {}), ensure_ascii=False))

    def text(self, text):
        for word in re.findall(r"\s*\S+|\s+", text):
            self.delta(content=word)

    def end(self, reason="stop"):
        self.delta(reason)
        self.event("[DONE]")

    def is_hung_up_on(self):
        self.connection.settimeout(PATIENCE)
        try:
            return self.connection.recv(1) == b""
        except ConnectionResetError:
            return True

    def log_message(self, *_):
        pass


class Model(ThreadingHTTPServer):
    request_queue_size = 1024

    def __init__(self, *turns):
        super().__init__(("127.0.0.1", 0), Exchange)
        self.turns = turns
        self.requests = []
        self.lock = threading.Lock()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def take_turn(self, request):
        with self.lock:
            self.requests.append(request)
            return self.turns[min(len(self.requests), len(self.turns)) - 1]

    def sent(self, role):
        """The contents of the last request's messages of this role."""
        return [item["content"] for item in self.requests[-1]["messages"] if item["role"] == role]

    def tool_results(self):
        return self.sent("tool")


def says(text, finish="stop"):
    def turn(exchange):
        exchange.text(text)
        exchange.end(finish)

    return turn


def calls(*wanted):
    def turn(exchange):
        for index, (name, arguments) in enumerate(wanted):
            function = {"name": name, "arguments": json.dumps(arguments)}
            call_id = f"call_{len(exchange.body['messages'])}_{index}"
            exchange.delta(tool_calls=[{"index": index, "id": call_id, "function": function}])
        exchange.end("tool_calls")

    return turn


def fails(status, message):
    return lambda exchange: exchange.reply(status, {"error": {"message": message}})
