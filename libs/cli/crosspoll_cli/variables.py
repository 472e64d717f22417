"""A file of environment variables, for a process that no shell starts."""

import re
import shlex
from collections.abc import Mapping
from pathlib import Path

from crosspoll_cli.stack.files import write_private
from crosspoll_common.errors import Problem

_HEADING = "# For crosspoll at login: NAME=value, quoted as in a shell. Read at each start.\n"


def read_variables(path: Path) -> dict[str, str]:
    try:
        words = shlex.split(path.read_text(encoding="utf-8"), comments=True)
    except OSError as error:
        raise Problem(f"{path} cannot be read: {error.strerror}.") from None
    except ValueError:
        raise Problem(f"{path} is not UTF-8, or has a quote that is never closed.") from None
    assignments = [word for word in words if word != "export"]
    if not all(re.fullmatch(r"[A-Za-z_]\w*=[^\0]*", word) for word in assignments):
        raise Problem(f"Write each line of {path} as NAME=value. Quote a value that has spaces.")
    return dict(word.split("=", 1) for word in assignments)


def add_variables(path: Path, variables: Mapping[str, str]) -> None:
    merged = {**(read_variables(path) if path.exists() else {}), **variables}
    lines = (f"{name}={shlex.quote(value)}\n" for name, value in merged.items())
    write_private(path, _HEADING + "".join(lines))
