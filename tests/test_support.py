from tests.support.api import call, say


def test_the_client_runs_a_scripted_tool_call(repository, client, api):
    api.script(call("Bash", command="echo hello"), say("finished"))
    assert client.ask(repository, "greet")["result"] == "finished"
    assert api.requests[-1].tool_results == [("hello", False)]


def test_the_client_takes_typed_input(repository, client, api):
    api.script(say("pong-pong"))
    terminal = client.open(repository)
    terminal.type("ping-ping")
    terminal.wait_for("pong-pong")
    assert "ping-ping" in api.requests[0].latest
