"""Gathers a connector's options from the person at the terminal."""

import sys
import webbrowser
from collections.abc import Mapping
from typing import Any, get_args

import typer
from pydantic import SecretStr
from pydantic.fields import FieldInfo

from crosspoll_cli.folder import Folder
from crosspoll_collector.connectors import Connector, Options
from crosspoll_common.config import load_config


class Terminal:
    """It writes to standard error, which leaves standard output to `--json`."""

    def say(self, text: str) -> None:
        typer.echo(text, err=True)

    def open(self, url: str) -> None:
        self.say(url)
        if sys.stdin.isatty():
            webbrowser.open(url)


def gather(connector: Connector[Any], typed: Mapping[str, str]) -> Options:
    given = {name.replace("-", "_"): value for name, value in typed.items()}
    if sys.stdin.isatty():
        for name, field in connector.options.model_fields.items():
            if field.is_required() and name not in given:
                typer.echo(field.description or "", err=True)
                given[name] = typer.prompt(name, hide_input=_is_secret(field), err=True)
    options: Options = connector.options.parse(given)
    if connector.sign_in:
        config = load_config(Folder.current().config_file(None))
        options = connector.sign_in(options, config, Terminal())
    return options


def _is_secret(field: FieldInfo) -> bool:
    return SecretStr in (field.annotation, *get_args(field.annotation))
