import re
import tomllib

from crosspoll_cli.main import COMMANDS
from crosspoll_common.config import Config, load_config
from crosspoll_common.service import SERVICES
from tests.support.manual import ROOT, samples

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_sample_service_passes_its_own_test():
    scope = {"__name__": "streaks.rules"}
    exec("\n".join(samples("adding-a-service.md")), scope)
    scope["test_a_rejection_ends_the_streak"]()


def test_the_sample_configuration_loads(tmp_path):
    [sample] = samples("configuration.md", "yaml")
    (tmp_path / "sample.yaml").write_text(sample)
    assert load_config(tmp_path / "sample.yaml").port == 9000


def test_every_option_of_the_process_is_documented():
    page = (ROOT / "docs/configuration.md").read_text()
    assert [name for name in Config.model_fields if f"`{name}`" not in page] == ["defaults"]


def test_every_link_and_command_in_the_manual_exists():
    commands = {name for panel in COMMANDS.values() for name in panel}
    for page in PAGES:
        text = page.read_text()
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", text):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
        assert set(re.findall(r"`crosspoll ([a-z]+)", text)) <= commands, page.name


def test_every_service_is_run_packaged_typed_and_kept_apart():
    assert sorted(SERVICES) == sorted(path.name for path in (ROOT / "services").iterdir())
    tools = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]
    layers, purity, *_ = tools["importlinter"]["contracts"]
    for name in SERVICES:
        package = f"crosspoll_{name}"
        assert (
            f"services/{name}/{package}" in tools["hatch"]["build"]["targets"]["wheel"]["packages"]
        )
        assert f"services/{name}" in tools["mypy"]["mypy_path"]
        assert package in layers["layers"][1].split(" | ")
        assert f"{package}.rules" in purity["source_modules"]
