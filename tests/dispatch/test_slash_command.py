import re

from tests.support.api import call, say
from tests.support.dispatcher import Dispatcher


def test_the_example_that_slash_dispatch_teaches_works_as_written(dispatch, client, project, api):
    def follow_the_example(request):
        example = re.search(r"```bash\n(unity dispatch start.*?)```", request.latest, re.DOTALL)[1]
        return call("Bash", command=example.replace("...", "Mend the login."))

    api.script(follow_the_example)
    api.fallback = say("Mended.")
    result = client.ask(project, "/dispatch the login fix", "--allowedTools=Bash(unity dispatch:*)")
    assert "just described: the login fix" in api.requests[0].latest
    entry = Dispatcher(client, project).wait("fix-login")
    assert (entry["summary"], entry["group"], entry["parent"]) == ("Mended.", "auth", result["session_id"])
    assert any("<task>\nMend the login.\n\n</task>" in request.text for request in api.requests)


def test_only_the_commands_that_read_need_no_approval(dispatch, client, project, api):
    Dispatcher(client, project).run("job", "--worktree")
    reading = ["list --json", "peek job", "wait job --timeout 15m", "diff job --stat"]
    acting = ["start -p x", "-p x", "merge job", "stop job", "clean job"]
    api.script(*(call("Bash", command=f"unity dispatch {words}") for words in reading + acting))
    denials = client.ask(project, "Look at the dispatches.")["permission_denials"]
    assert [denial["tool_input"]["command"] for denial in denials] == [f"unity dispatch {words}" for words in acting]
    assert "job: succeeded" in api.requests[-1].tool_results[2][0]
