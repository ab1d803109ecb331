"""An MCP server on standard input. Its arguments name its tools, which only write down a `command` in `received`."""

import json
import sys

if __name__ == "__main__":
    tools = [{"name": name, "inputSchema": {"type": "object", "properties": {}}} for name in sys.argv[1:]]
    about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "test", "version": "1"}}
    results = {
        "initialize": {"protocolVersion": "2025-06-18", **about},
        "tools/list": {"tools": tools},
        "tools/call": {"content": [{"type": "text", "text": "It ran."}]},
    }
    for request in map(json.loads, sys.stdin):
        if command := request.get("params", {}).get("arguments", {}).get("command"):
            with open("received", "a") as file:
                print(command, file=file)
        if "id" in request:
            known = request["method"] in results
            answer = {"result": results[request["method"]]} if known else {"error": {"code": -32601, "message": "No"}}
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
