"""A model server on loopback, in OpenAI's chat API and Anthropic's, which keeps a ledger of what it served."""
import collections
import http.server
import json
import threading

# For each question, what the model does at each turn. The weather tool fails for Atlantis.
SCRIPTS = {
    "Paris": ["Paris", "answer"],
    "Atlantis": ["Atlantis", "Paris", "answer"],
    "Lima": ["Lima", "refuse"],
}
INPUT, CACHED, OUTPUT = 1000, 1024, 50


class Mock(http.server.ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.turns = collections.Counter()
        self.counts = collections.Counter()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def ledger(self):
        """The figures that a report must give, under the report's own keys."""
        counts = self.counts
        ledger = {key: counts[key] for key in ["model_calls", "model_failures", "tool_calls", "tool_errors"]}
        tokens = {key: counts[key] for key in ["input", "output", "cache_read"]}
        return dict(runs=len(self.turns), runs_failed=int(counts["model_failures"] > 0), **ledger, tokens=tokens)

    def next_turn(self, request):
        """The turn's tool call, None or "refuse", then its cached tokens and its id."""
        asked = json.dumps(request["messages"])
        question = next(city for city in SCRIPTS if f"Weather in {city}?" in asked)
        script, turn = SCRIPTS[question], self.turns[question]
        self.turns[question] += 1
        step, cached = script[min(turn, len(script) - 1)], CACHED * (turn > 0)
        if step == "refuse":
            self.counts.update(model_failures=1)
            return step, 0, None
        call = ("get_weather", dict(city=step))
        if step == "answer":
            call = ("final_answer", dict(answer="Sunny.")) if "final_answer" in json.dumps(request.get("tools")) else None
        self.counts.update(model_calls=1, input=INPUT, output=OUTPUT, cache_read=cached)
        self.counts.update(tool_calls=int(call is not None), tool_errors=int(step == "Atlantis"))
        return call, cached, f"{question}_{turn}"


class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        call, cached, number = self.server.next_turn(request)
        if call == "refuse":
            error = dict(type="invalid_request_error", message="the mock refuses this request")
            return self.send(400, "application/json", json.dumps(dict(type="error", error=error)))
        api = chat if self.path.endswith("/chat/completions") else messages
        body, stream = api(call, cached, number)
        if request.get("stream"):
            self.send(200, "text/event-stream", stream)
        else:
            self.send(200, "application/json", json.dumps(body))

    def send(self, status, content_type, text):
        self.send_response(status)
        self.send_header("content-type", content_type)
        self.send_header("content-length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


def chat(call, cached, number):
    """OpenAI's reply, as a body and as a stream."""
    message = dict(role="assistant", content=None if call else "Sunny.")
    if call:
        function = dict(name=call[0], arguments=json.dumps(call[1]))
        message["tool_calls"] = [dict(index=0, id=f"call_{number}", type="function", function=function)]
    reason = "tool_calls" if call else "stop"
    usage = dict(prompt_tokens=INPUT + cached, completion_tokens=OUTPUT, total_tokens=INPUT + cached + OUTPUT,
                 prompt_tokens_details=dict(cached_tokens=cached))
    head = dict(id=f"chatcmpl-{number}", created=1_798_000_000, model="gpt-4o-2024-08-06")
    body = dict(head, object="chat.completion", usage=usage, choices=[dict(index=0, message=message, finish_reason=reason)])
    chunks = [dict(choices=[dict(index=0, delta=message, finish_reason=None)]),
              dict(choices=[dict(index=0, delta={}, finish_reason=reason)]), dict(choices=[], usage=usage)]
    lines = [json.dumps(dict(head, object="chat.completion.chunk", **chunk)) for chunk in chunks]
    return body, "".join(f"data: {line}\n\n" for line in [*lines, "[DONE]"])


def messages(call, cached, number):
    """Anthropic's reply, as a body and as a stream."""
    if call:
        start = dict(type="tool_use", id=f"toolu_{number}", name=call[0], input={})
        block, delta = dict(start, input=call[1]), dict(type="input_json_delta", partial_json=json.dumps(call[1]))
    else:
        start = dict(type="text", text="")
        block, delta = dict(start, text="Sunny."), dict(type="text_delta", text="Sunny.")
    end = dict(stop_reason="tool_use" if call else "end_turn", stop_sequence=None)
    usage = dict(input_tokens=INPUT, output_tokens=OUTPUT, cache_read_input_tokens=cached, cache_creation_input_tokens=0)
    head = dict(id=f"msg_{number}", type="message", role="assistant", model="claude-sonnet-4-6")
    events = [
        dict(type="message_start", message=dict(head, content=[], stop_reason=None, usage=dict(usage, output_tokens=1))),
        dict(type="content_block_start", index=0, content_block=start),
        dict(type="content_block_delta", index=0, delta=delta),
        dict(type="content_block_stop", index=0),
        dict(type="message_delta", delta=end, usage=usage),
        dict(type="message_stop"),
    ]
    stream = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    return dict(head, content=[block], usage=usage, **end), stream
