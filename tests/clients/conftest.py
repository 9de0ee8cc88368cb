"""The real Claude Code and Codex, with a scratch home, an empty environment and a mock to talk to."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from threading import Timer

import pytest
from huggingface_hub.constants import HF_HUB_CACHE

from librarian.discovery import spool
from librarian.discovery.candidates import observation_of
from librarian.plain_settings import DEFAULTS
from librarian.recall.meanings import Meanings

ROOT = Path(__file__).parents[2]
MOCK = Path(__file__).with_name("mock_model.py")
ADDRESS = "http://127.0.0.1:8099"
PATIENCE_SECONDS = 150
ALLOWED = "Bash mcp__librarian mcp__plugin_librarian_librarian"
MEMORIES = re.compile(r"<librarian-memories>.*?</librarian-memories>")
QUIET = (
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
    "DISABLE_TELEMETRY",
    "DISABLE_ERROR_REPORTING",
    "DISABLE_AUTOUPDATER",
)
# The mock calls a tool at once, where a model would take longer than the server takes to start.
WAITS = ("CLAUDE_CODE_MCP_STARTUP_WAIT_MS", "MCP_TIMEOUT")
MAKEFILE = """\
check:
\t@echo fine
broken deploy:
\t@exit 3
slow slower:
\t@sleep 3; exit 3
"""
CODEX_CONFIG = f"""\
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false
features.apps = false

[model_providers.mock]
name = "mock"
base_url = "{ADDRESS}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
"""


class Requests(list):
    """What the model was sent, as JSON text, in order."""

    @property
    def injected(self):
        return "\n".join(MEMORIES.findall(self[0]))

    @property
    def loaded(self):
        """What the client itself put in the first request."""
        return MEMORIES.sub("", self[0])


class Client:
    def __init__(self, folder, programs, unshare):
        self.folder, self.programs, self.unshare = folder, programs, unshare
        self.home, self.shop = folder / "user", folder / "shop"
        # The models are where only HF_HOME leads, as for a person who has moved them.
        for made in (self.home, self.shop, folder / "models", folder / "tmp"):
            made.mkdir()
        (folder / "models/hub").symlink_to(HF_HUB_CACHE)
        self.environment = {
            "HOME": str(self.home),
            "TMPDIR": str(folder / "tmp"),
            "PATH": f"{Path(shutil.which('node')).parent}:/usr/bin:/bin",
            "SHELL": "/bin/bash",
            "HF_HOME": str(folder / "models"),
        }
        self.write(folder / "store/config.toml", '[models]\nnli = "off"\n[hooks]\nseconds = 50\n')
        self.write("Makefile", MAKEFILE)
        subprocess.run(["git", "init", "--quiet", self.shop], env=self.environment, check=True)

    def write(self, path, text):
        (path := self.shop / path).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def proposed(self):
        return {proposal["memories"][0]["text"] for proposal in self.librarian("dream")["proposed"]}

    def librarian(self, *arguments):
        done = subprocess.run(
            [sys.executable, "-m", "librarian", *map(str, arguments), "--json"],
            cwd=self.shop,
            env=self.environment | {"LIBRARIAN_HOME": str(self.folder / "store"), "HF_HUB_OFFLINE": "1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout)

    def set_up(self, agent, hooks):
        """The hooks then get more time than `setup` gives them, so that a busy machine changes nothing."""
        self.librarian("setup", agent, "--yes")
        hooks.write_text(hooks.read_text().replace('"timeout": 3', '"timeout": 60'))

    @contextmanager
    def running(self, command, script, variables):
        """Whatever it starts is ended with it."""
        paths = [self.write(self.folder / "script.json", json.dumps(script)), self.folder / "requests.jsonl"]
        with (self.folder / "stderr").open("w+") as errors:
            process = Process(
                [*self.unshare, sys.executable, MOCK, *paths, self.programs / command[0], *command[1:]],
                cwd=self.shop,
                env=self.environment | variables,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                text=True,
                start_new_session=True,
            )
            (watch := Timer(PATIENCE_SECONDS, process.end)).start()
            try:
                yield process
                print(process.communicate()[0][-2000:])
            finally:
                watch.cancel()
                process.end()
                errors.seek(0)
                print(errors.read()[-2000:])
        assert process.returncode == 0

    def outcomes(self):
        """Each command that the hooks saw, as the dream reads it."""
        seen = spool.entries(str(self.folder / "store"), spool.SEEN, datetime.now(UTC))
        calls = [observation_of(at, each, str(self.shop)) for at, each in seen if each.get("kind") == "run"]
        return {c.input: "worked" if c.worked else "unknown" if c.is_unknown else "failed" for c in calls}

    def requests(self):
        return Requests((self.folder / "requests.jsonl").read_text().splitlines())


class Claude(Client):
    @property
    def variables(self):
        mock = {"ANTHROPIC_API_KEY": "dummy", "ANTHROPIC_BASE_URL": ADDRESS}
        return mock | dict.fromkeys(QUIET, "1") | dict.fromkeys(WAITS, "90000")

    def connect(self):
        self.set_up("claude-code", self.home / ".claude/settings.json")

    def install_plugin(self):
        """From a copy, in which the hooks have more time. The command is where pipx puts it."""
        for name in (".claude-plugin", "plugin"):
            shutil.copytree(ROOT / name, self.folder / "a checkout" / name)
        hooks = self.folder / "a checkout/plugin/hooks/hooks.json"
        hooks.write_text(hooks.read_text().replace('"timeout": 3', '"timeout": 60'))
        (self.home / ".local/bin").mkdir(parents=True)
        (self.home / ".local/bin/librarian").symlink_to(Path(sys.executable).with_name("librarian"))
        self.environment["LIBRARIAN_HOME"] = str(self.folder / "store")
        self.command("plugin", "marketplace", "add", self.folder / "a checkout")
        self.command("plugin", "install", "librarian@dreaming-librarian")

    def command(self, *arguments):
        with self.running(["claude", *map(str, arguments)], [], self.variables):
            pass

    def ask(self, prompt, *script):
        with self.running(["claude", "-p", prompt, "--allowedTools", ALLOWED], script, self.variables):
            pass
        return self.requests()

    def talk(self, *script):
        """A session that is driven as an editor drives it, and that asks before each command."""
        options = "-p --verbose --input-format stream-json --output-format stream-json"
        options += " --permission-mode default --permission-prompt-tool stdio"
        return self.running(["claude", *options.split()], script, self.variables)


class Codex(Client):
    def connect(self):
        config = self.write(self.home / ".codex/config.toml", CODEX_CONFIG)
        self.set_up("codex", self.home / ".codex/hooks.json")
        config.write_text(config.read_text().replace("grace_ms = 9500", "grace_ms = 95000"))
        patient = "[mcp_servers.librarian]\nstartup_timeout_sec = 95\n"
        config.write_text(config.read_text().replace("[mcp_servers.librarian]\n", patient))
        self.trust()

    def trust(self):
        """As /hooks does: by the hashes that Codex itself gives."""
        config = self.home / ".codex/config.toml"
        new = [hook for hook in self.hooks() if hook["trustStatus"] != "trusted"]
        trusted = (f'[hooks.state."{h["key"]}"]\ntrusted_hash = "{h["currentHash"]}"\n' for h in new)
        config.write_text("\n".join([config.read_text(), *trusted]))

    def hooks(self):
        with self.running(["codex", "app-server"], [], {"MOCK_KEY": "dummy"}) as process:
            about = {"clientInfo": {"name": "test", "version": "0"}}
            process.send({"id": 1, "method": "initialize", "params": about})
            process.receive(id=1)
            process.send({"id": 2, "method": "hooks/list", "params": {"cwds": [str(self.shop)]}})
            return process.receive(id=2)["result"]["data"][0]["hooks"]

    def ask(self, prompt, *script):
        with self.running(["codex", "exec", "-s", "workspace-write", prompt], script, {"MOCK_KEY": "dummy"}):
            pass
        return self.requests()


class Process(subprocess.Popen):
    def send(self, message):
        print(json.dumps(message), file=self.stdin, flush=True)

    def receive(self, **fields):
        """The next message that has these."""
        return next(message for message in map(json.loads, self.stdout) if fields.items() <= message.items())

    def end(self):
        with suppress(ProcessLookupError):
            os.killpg(self.pid, signal.SIGKILL)


@pytest.fixture(scope="session")
def programs_and_network():
    if not (programs := os.environ.get("TEST_CLIENTS")):
        pytest.skip("needs Claude Code and Codex: run the tests through `bash .ci/clients`")
    unshare = [shutil.which("unshare"), "--net", *["--map-root-user"] * (os.getuid() != 0)]
    if not unshare[0] or subprocess.run([*unshare, "true"], capture_output=True).returncode:
        pytest.skip("needs `unshare --net`, which keeps the clients off the network")
    Meanings(DEFAULTS["models"]["embedder"])._embed("The first use downloads the model.")
    return Path(programs), unshare


@pytest.fixture
def claude(tmp_path, programs_and_network):
    return Claude(tmp_path.resolve(), *programs_and_network)


@pytest.fixture
def codex(tmp_path, programs_and_network):
    return Codex(tmp_path.resolve(), *programs_and_network)
