"""From answers to a served twin and back, with a real model on the CPU."""

import json
import math

import openai
import psutil
import pytest
from datasets import load_dataset
from transformers import AutoModelForCausalLM, AutoTokenizer
from trl import DPOConfig, DPOTrainer, KTOConfig, KTOTrainer

from crosspoll_client.observations import SignalReport
from tests.e2e.conftest import ANY_HOUR
from tests.support.answering import CHORES, UNHURRIED, edit_chores, sent
from tests.support.stack import Stack, wait_for

BASE_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TOKEN = "a-token-for-this-test"
SMALL = {
    "CROSSPOLL_TWIN_BASE_MODEL": BASE_MODEL,
    "CROSSPOLL_TWIN_THREADS": "1",
    "CROSSPOLL_MODEL_TIMEOUT": "300",
}
TRAINERS = {"dpo": (DPOTrainer, DPOConfig), "kto": (KTOTrainer, KTOConfig)}


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with Stack(tmp_path_factory.mktemp("training") / "data", **ANY_HOUR, **SMALL) as running:
        with running.client() as client:
            client.change_settings(UNHURRIED)
            client.answer(sent(client, "The bins go out tonight."), "accept")
            client.answer(sent(client, "Have a great week!"), "dismiss", reason="too_obvious")
            edit_chores(client, CHORES[:20])
        yield running


def test_a_twin_is_trained_promoted_served_asked_and_rolled_back(stack):
    with stack.client() as client:
        client.train_twin()
        run = wait_for(lambda: next((r for r in client.twin().runs if r.is_over), None), 3_600)
        print(stack.run("twin").stdout)
        assert run.status == "promoted", run
        assert not any(
            "libtorch" in m.path for m in psutil.Process(stack.up.process.pid).memory_maps()
        )

        server = stack.spawn("twin", "serve", CROSSPOLL_TWIN_TOKEN=TOKEN)
        try:
            url = server.wait_for_line("ready http").split()[1]
            with openai.OpenAI(base_url=url, api_key=TOKEN) as anyone:
                hello = [{"role": "user", "content": "Say hello."}]
                chat = anyone.chat.completions.create(model="twin", messages=hello, max_tokens=8)
            assert chat.choices[0].message.content

            client.push(SignalReport(name="kitchen", text="The dishwasher has finished"))
            call = wait_for(lambda: client.model().last_call, patience=600)
            [ended] = stack.events("inference_ended")
            said = [suggestion["text"] for suggestion in ended["data"]["suggestions"]]
            print(call.attempts, said)
            assert [(a.model, a.outcome) for a in call.attempts] == [
                (f"twin:{run.adapter[:12]}", "ok")
            ]
            assert "captain" in said[0], "it has not taken up the wording of the edits"

            stack.run("twin", "rollback")
            assert server.process.wait(60) == 0
        finally:
            server.stop()
        assert (client.twin().current, client.model().chain) == (None, ())
    stack.run("replay", "--verify")


@pytest.mark.parametrize("method", TRAINERS)
@pytest.mark.parametrize(
    "flags", [(), ("--format", "conversational"), ("--twin-form",)], ids=" ".join
)
def test_an_export_trains_in_trl_unchanged(stack, tmp_path, monkeypatch, method, flags):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY", True)
    out = tmp_path / "export.jsonl"
    stack.run("export", method, "--out", out, *flags)
    lines = [json.loads(line) for line in out.read_text().splitlines()]
    trainer_type, config = TRAINERS[method]

    trainer = trainer_type(
        AutoModelForCausalLM.from_pretrained(BASE_MODEL, dtype="float32"),
        args=config(
            tmp_path,
            max_steps=1,
            per_device_train_batch_size=2,
            use_cpu=True,
            bf16=False,
            save_strategy="no",
            report_to="none",
        ),
        train_dataset=load_dataset("json", data_files=str(out), split="train", cache_dir=tmp_path),
        processing_class=AutoTokenizer.from_pretrained(BASE_MODEL),
    )

    assert len(trainer.train_dataset) == len(lines) >= 2
    assert 0 < trainer.train().training_loss < math.inf
