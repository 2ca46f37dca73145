"""An MCP server of the older era with one tool, `book_room`, that misbehaves as its argument says."""

import json, os, signal, subprocess, sys, time

habit = sys.argv[1]


def note(name, line):
    with open(name, "a") as file:
        print(line, file=file)


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def misbehave(how):
    if how == "dies":
        sys.exit("out of luck")
    if how == "hangs":
        time.sleep(600)
    if how == "babbles":
        print("Listening on \x1b[1mstdio", flush=True)
    while how == "floods":
        send(method="notifications/message", params={"level": "info", "data": "hello"})
    while how == "gushes":
        sys.stdout.write("x" * 65536)


helper = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
note("pids", f"{os.getpid()}\n{helper.pid}")
note("given", json.dumps([sys.argv[2:], dict(os.environ)]))
print("noise " * 50000, file=sys.stderr, flush=True)
misbehave(habit.removesuffix("-at-once") if habit.endswith("-at-once") else "")

tool = {"name": "book_room", "description": habit, "inputSchema": {"type": "object", "required": ["member"]},
        "annotations": {"readOnlyHint": habit == "reads", "idempotentHint": True}}
odd = [{"name": name, "inputSchema": {"type": "object", "properties": {"id": schema}}} for name, schema in [
    ("notes.read", {"pattern": "^a"}), ("remote", {"$ref": "http://127.0.0.1:9/id.json#/a"}), ("invalid", {"type": 7})]]
if habit == "stays":
    signal.signal(signal.SIGTERM, lambda *_: note("signals", "TERM"))
for line in sys.stdin:
    request = json.loads(line)
    method, id = request["method"], request.get("id")
    if habit == "insists" and method == "server/discover":
        sys.exit("the first message must be initialize")
    if method == "initialize":
        send(id=id, result={"protocolVersion": "2025-06-18", "capabilities": {"tools": {}},
                            "serverInfo": {"name": "stranger", "version": "1"}})
    elif method == "tools/list":
        send(id=id, result={"tools": [tool] + {"twice": [tool], "odd": odd}.get(habit, [])})
    elif method == "tools/call":
        note("calls", json.dumps(request["params"]["arguments"]))
        misbehave(habit)
        if habit.startswith("-32"):
            send(id=id, error={"code": int(habit), "message": "no good"})
        else:
            send(id=id, result={"isError": habit == "declines", "content": [{"type": "text", "text": 'Dijo "sí"'}]})
    elif id is not None:
        send(id=id, error={"code": -32601, "message": "no such method"})
while habit == "stays":
    time.sleep(600)
