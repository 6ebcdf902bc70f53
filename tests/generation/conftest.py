import json
import subprocess
import sys
from dataclasses import replace
from functools import cache
from gzip import decompress

import pytest
from generation.chat_server import TINY, ChatServer
from typer.testing import CliRunner

from cohort_audit.api.generate import experiment_on
from cohort_audit.cli import app
from cohort_audit.provenance.files import quiet
from cohort_audit.settings.multirun import compose_experiment


@cache
def composed(*overrides):
    return compose_experiment([*TINY, "model=mock", "draws=1", *overrides])


@pytest.fixture
def server():
    server = ChatServer()
    yield server
    server.stop()


@pytest.fixture
def store(tmp_path):
    return tmp_path / "a store"


@pytest.fixture
def settings(server):
    """Two personas and one draw, aimed at the loopback server."""
    return lambda *overrides, **values: replace(
        composed(*overrides), **{"base_url": server.url} | values
    )


@pytest.fixture
def run(settings, store):
    def run(*overrides, **values):
        experiment = experiment_on(settings(*overrides, **values), store)
        experiment.check()
        return experiment.collect(quiet)

    return run


@pytest.fixture
def attempts(store):
    """Reads the store as anyone could, without the package."""

    def attempts():
        texts = [
            decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
            for path in store.glob("[!.]*")
        ]
        lines = [json.loads(line) for text in texts for line in text.split(b"\n")[:-1]]
        return [line for line in lines if line["type"] == "attempt"]

    return attempts


@pytest.fixture
def invoke(server, store):
    """Runs a command in this process."""
    target = ["--model", "mock", "--base-url", server.url, "--store", str(store)]
    return lambda verb, *arguments: CliRunner().invoke(
        app, [verb, *target, *TINY, *arguments], catch_exceptions=False
    )


@pytest.fixture
def command(server, store, tmp_path):
    """Starts the command line as a process of its own."""
    started = []

    def command(*arguments, prelude=""):
        program = f"{prelude}\nfrom cohort_audit.cli import main\nmain()"
        target = ["--model", "mock", "--base-url", server.url, "--store", str(store)]
        process = subprocess.Popen(
            [sys.executable, "-c", program, "generate", *target, *TINY, *arguments],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            cwd=tmp_path,
        )
        started.append(process)
        return process

    yield command
    for process in started:
        with process:
            process.kill()
