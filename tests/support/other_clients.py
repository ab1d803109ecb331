"""The real Codex, Copilot, Gemini, Qwen and OpenCode, headless, with no network but loopback."""

import json
from dataclasses import dataclass

from tests.support.other_apis import OtherApi, texts_in
from tests.support.sandbox import CHECKOUT, unavailable
from tests.support.servers import own_network

PROGRAMS = CHECKOUT / ".tools/clients/node_modules/.bin"
PROMPT = "Go on."


@dataclass
class Outcome:
    output: str
    requests: list
    results: list  # What the model was told of each call.

    def heard(self, request=-1):
        return texts_in(self.requests[request])


def patch(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch", ""])


class OtherClient:
    """`shell`, `write`, `edit` and `read` give a call of the client's own tool. Paths are absolute."""

    def __init__(self, sandbox):
        if not (PROGRAMS / self.name).exists():
            unavailable(f"{self.name} is not installed; scripts/other-clients does that")
        self.sandbox = sandbox
        self.home = sandbox.folder("")
        for program in (self.name, "node"):
            if not (sandbox.bin / program).exists():
                (sandbox.bin / program).symlink_to((PROGRAMS / program).resolve())

    def run(self, folder, *turns, env=None):
        """A turn is one call, or a list of calls that the model makes together."""
        with own_network():
            api = OtherApi(self.shell("")[0], [turn if isinstance(turn, list) else [turn] for turn in turns])
            try:
                arguments, variables = self.start(api.url)
                variables |= {"PWD": str(folder), "NO_COLOR": "1"} | (env or {})
                done = self.sandbox.run(self.name, *arguments, cwd=folder, env=variables, timeout=90)
            finally:
                api.close()
        assert not api.turns, done.stdout + done.stderr
        return Outcome(done.stdout + done.stderr, api.requests, [api.results[key] for key in sorted(api.results)])


class Codex(OtherClient):
    name = "codex"
    trusts_hooks = True

    def start(self, url):
        settings = [
            f'model_providers.test={{name="test",base_url="{url}/v1",request_max_retries=0,stream_max_retries=0}}',
            'model_provider="test"',
            *(f"{name}=false" for name in ("analytics.enabled", "features.plugins", "features.apps")),
        ]
        options = [f"--config={setting}" for setting in settings]
        options += ["--dangerously-bypass-hook-trust"] if self.trusts_hooks else []
        return ["exec", *options, "--model=gpt-5.5", "--sandbox=workspace-write", "--trust", PROMPT], {}

    def shell(self, command, folder=None):
        return "exec_command", {"cmd": command, "login": False} | ({"workdir": str(folder)} if folder else {})

    def patch(self, *lines):
        return "apply_patch", patch(*lines)

    def write(self, path, text):
        return self.patch(f"*** Add File: {path}", *(f"+{line}" for line in text.splitlines()))

    def edit(self, path, old, new):
        return self.patch(f"*** Update File: {path}", "@@", f"-{old}", f"+{new}")

    def read(self, path):
        return self.shell(f"sed -n 1,200p {path}")


class Copilot(OtherClient):
    name = "copilot"
    model = "gpt-4.1"

    def start(self, url):
        variables = {"OFFLINE": "true", "AUTO_UPDATE": "false", "PROVIDER_BASE_URL": f"{url}/v1", "MODEL": self.model}
        arguments = ["--allow-all-tools", "--trust-folder", "--prompt", PROMPT]
        return arguments, {f"COPILOT_{name}": value for name, value in variables.items()}

    def shell(self, command, folder=None):
        return "bash", {"command": f"cd {folder} && {command}" if folder else command, "description": "Run it"}

    def write(self, path, text):
        return "create", {"path": str(path), "file_text": text}

    def edit(self, path, old, new):
        return "edit", {"path": str(path), "old_str": old, "new_str": new}

    def read(self, path, **lines):
        return "view", {"path": str(path), **lines}


class Gemini(OtherClient):
    name = "gemini"
    folder_key = "dir_path"

    settings = """{
  // How I sign in.
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "privacy": {"usageStatisticsEnabled": false} /* Always. */
}
"""

    def __init__(self, sandbox):
        super().__init__(sandbox)
        self.home.write(f".{self.name}/settings.json", self.settings)

    def start(self, url):
        return ["--model=gemini-2.5-pro", "--yolo", "--prompt", PROMPT], {
            "GEMINI_CLI_NO_RELAUNCH": "true",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_API_KEY": "dummy",
            "GOOGLE_GEMINI_BASE_URL": url,
        }

    def shell(self, command, folder=None):
        return "run_shell_command", {"command": command} | ({self.folder_key: str(folder)} if folder else {})

    def write(self, path, text):
        return "write_file", {"file_path": str(path), "content": text}

    def edit(self, path, old, new):
        return "replace", {"file_path": str(path), "instruction": "Change it", "old_string": old, "new_string": new}

    def read(self, path, **lines):
        return "read_file", {"file_path": str(path), **lines}


class Qwen(Gemini):
    name = "qwen"
    folder_key = "directory"

    settings = """{
  "$version": 4,
  "security": {"auth": {"selectedType": "openai"}}, // How I sign in.
  "privacy": {"usageStatisticsEnabled": false},
  "memory": {"enableManagedAutoMemory": false, "enableManagedAutoDream": false}
}
"""

    def start(self, url):
        return ["--yolo", "--prompt", PROMPT], {
            "OPENAI_API_KEY": "dummy",
            "OPENAI_BASE_URL": f"{url}/v1",
            "OPENAI_MODEL": "test",
        }

    def edit(self, path, old, new):
        return "edit", {"file_path": str(path), "old_string": old, "new_string": new}


class OpenCode(OtherClient):
    name = "opencode"
    model = "test"

    def start(self, url):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{url}/v1", "apiKey": "dummy"},
            "models": {self.model: {}},
        }
        settings = {"model": f"test/{self.model}", "provider": {"test": provider}, "permission": "allow"}
        variables = {f"OPENCODE_DISABLE_{name}": "1" for name in ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS")}
        return ["run", PROMPT], variables | {
            "OPENCODE_CONFIG_CONTENT": json.dumps(settings),
            "npm_config_offline": "true",
        }

    def shell(self, command, folder=None):
        return "bash", {"command": command} | ({"workdir": str(folder)} if folder else {})

    def patch(self, *lines):
        return "apply_patch", {"patchText": patch(*lines)}

    def write(self, path, text):
        return "write", {"filePath": str(path), "content": text}

    def edit(self, path, old, new):
        return "edit", {"filePath": str(path), "oldString": old, "newString": new}

    def read(self, path, **lines):
        return "read", {"filePath": str(path), **lines}


OTHER_CLIENTS = {client.name: client for client in (Codex, Copilot, Gemini, Qwen, OpenCode)}
