import subprocess
import sys

import pytest

from crosspoll_common.errors import Problem
from crosspoll_llm import Providers
from tests.support.models import providers_with


@pytest.mark.parametrize(
    ("host", "hosted"),
    [
        ("localhost:11434", False),
        ("127.0.0.1", False),
        ("[::1]:8080", False),
        ("192.168.1.20", False),
        ("ollama", False),
        ("ollama.models.svc", False),
        ("ollama.models.svc.cluster.local.", False),
        ("host.docker.internal", False),
        ("models.example.com", True),
        ("localhost.example.com", True),
        ("ollama.models", True),
        ("100.64.0.1", True),
        ("[::ffff:100.64.0.1]", True),
        ("1681915905", True),
    ],
)
def test_only_a_private_address_is_local(host, hosted):
    url = f"http://{host}"
    providers = providers_with({"CROSSPOLL_OLLAMA_URL": url, "CROSSPOLL_COMPATIBLE_URL": url})

    assert providers.is_hosted("ollama:llama3.2:3b") is hosted
    assert providers.is_hosted("compatible:small") is hosted


@pytest.mark.parametrize(
    "name", ["ollama:gpt-oss:120b-cloud", "ollama:glm:cloud", "gpt-6-luna", "compatible:x", "huh"]
)
def test_a_cloud_model_is_hosted_and_so_is_anything_in_doubt(name):
    assert Providers().is_hosted(name)


def test_the_operator_can_say_that_a_nearby_gateway_leads_to_a_hosted_model(monkeypatch):
    monkeypatch.setenv("CROSSPOLL_COMPATIBLE_URL", "http://127.0.0.1:4000/v1")
    monkeypatch.setenv("CROSSPOLL_COMPATIBLE_HOSTED", "true")

    assert Providers().is_hosted("compatible:small")


@pytest.mark.parametrize(
    ("variable", "text"),
    [
        ("CROSSPOLL_OLLAMA_URL", "localhost:11434"),
        ("CROSSPOLL_OLLAMA_URL", "http://localhost:hunter2"),
        ("CROSSPOLL_COMPATIBLE_URL", "http://me:hunter2@localhost/v1"),
        ("CROSSPOLL_MODEL_TIMEOUT", "0"),
        ("CROSSPOLL_MODEL_TIMEOUT", "nan"),
        ("CROSSPOLL_MODEL_PRICES", "compatible:small=-1/2"),
        ("CROSSPOLL_MODEL_PRICES", "small=1/2"),
    ],
)
def test_a_bad_variable_is_named_and_not_quoted(monkeypatch, variable, text):
    monkeypatch.setenv(variable, text)

    with pytest.raises(Problem, match=f"^{variable}: ") as problem:
        Providers()

    assert "hunter2" not in str(problem.value)


def test_a_process_that_names_no_model_loads_no_client_and_no_prices():
    program = (
        "import sys, crosspoll_llm; crosspoll_llm.Providers().is_hosted('claude-haiku');"
        "print(*{'genai_prices', 'httpx2'} & set(sys.modules))"
    )

    assert subprocess.check_output([sys.executable, "-c", program]).strip() == b""
