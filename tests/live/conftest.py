"""A real Ollama on loopback, serving a model small enough for any CPU."""

import os
import shutil
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass

import pytest
from huggingface_hub import snapshot_download

from crosspoll_cli.stack import conda_program, ports
from crosspoll_cli.stack.cache import cached

REPOSITORY = "HuggingFaceTB/SmolLM2-360M-Instruct"
MODEL = "smollm2:360m"
MODELFILE = '''FROM .
TEMPLATE """{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
PARAMETER seed 1
PARAMETER top_k 1
'''


@dataclass(frozen=True)
class LocalModel:
    name: str
    env: dict


@pytest.fixture(scope="session")
def local_model(tmp_path_factory):
    ollama = conda_program("ollama ==0.24.0 cpu*", "ollama")
    home = tmp_path_factory.mktemp("ollama")
    store = cached("ollama-smollm2-360m", lambda folder, _lock: convert(ollama, home, folder))
    with serving(ollama, home, store) as env:
        variables = {
            "CROSSPOLL_OLLAMA_URL": f"http://{env['OLLAMA_HOST']}",
            "CROSSPOLL_MODEL_TIMEOUT": "300",
        }
        yield LocalModel(f"ollama:{MODEL}", variables)


def convert(ollama, home, store):
    weights = store / "weights"
    snapshot_download(REPOSITORY, local_dir=weights, allow_patterns=["*.json", "model.safetensors"])
    (weights / "Modelfile").write_text(MODELFILE)
    with serving(ollama, home, store) as env:
        subprocess.run([ollama, "create", MODEL], cwd=weights, env=env, check=True)
    shutil.rmtree(weights)


@contextmanager
def serving(ollama, home, store):
    port, log = ports.pick(), home / "ollama.log"
    env = {
        "PATH": os.environ["PATH"],
        "HOME": str(home),
        "OLLAMA_HOST": f"{ports.HOST}:{port}",
        "OLLAMA_MODELS": str(store / "models"),
        "OLLAMA_CONTEXT_LENGTH": "4096",
        "OLLAMA_NO_CLOUD": "1",
    }
    with log.open("ab") as output:
        server = subprocess.Popen([ollama, "serve"], env=env, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 120
        while not ports.exchange(port, b"GET / HTTP/1.0\r\n\r\n"):
            if server.poll() is not None or time.monotonic() > deadline:
                pytest.fail(f"Ollama did not start:\n{log.read_text()}")
            time.sleep(0.1)
        yield env
    finally:
        server.terminate()
        server.wait()
