"""The files that an operator names: a pack's description, or a list of companies."""

from pathlib import Path

from crosspoll_common.errors import Problem


def read_bytes(path: Path, most_megabytes: int) -> bytes:
    if not path.is_file():
        raise Problem(f"There is no file at {path}. Check the path.")
    try:
        if path.stat().st_size > most_megabytes * 2**20:
            raise Problem(f"{path} is over {most_megabytes} MB. Is it the right file?")
        return path.read_bytes()
    except OSError as error:
        raise Problem(f"{path} cannot be read: {error.strerror}.") from None


def as_text(content: bytes) -> str:
    """However it was saved."""
    if content.startswith((b"\xff\xfe", b"\xfe\xff")):
        text = content.decode("utf-16", "replace")
    elif b"\0" in content[:2]:
        text = content.decode("utf-16-le" if content[0] else "utf-16-be", "replace")
    else:
        try:
            text = content.decode()
        except UnicodeDecodeError:
            text = content.decode("cp1252", "replace")
    return "\n".join(text.strip("\ufeff\x1a").replace("\xa0", " ").splitlines())
