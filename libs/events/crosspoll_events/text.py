"""Text that came from a model, made safe to show."""


def printable_line(text: str) -> str:
    """A line break or a control character could pass the rest off as words of ours."""
    return "".join(filter(str.isprintable, " ".join(text.split())))
