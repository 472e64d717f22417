"""What was said in a turn, without all that OpenClaw wraps round it."""

import re

from crosspoll_collector.readers.text import one_line

TEXT_LENGTH = 1_000
ENDING_LENGTH = 300
MOST_WRAPPED = 100_000

_LABEL = r"[^\n]{0,200}(?:⟦openclaw:ctx⟧|\(untrusted[^\n()]{0,60}\)):?|Conversation info:"
_METADATA = re.compile(
    rf"^(?:{_LABEL})[ \t]*\n(?:\s?```.*?(?:\n```|\Z)|.*?(?:\n\n|\Z))", re.DOTALL | re.MULTILINE
)
_PRIVATE = re.compile(
    r"(?:^Context:\n)?<(think|thinking|active_memory_plugin|relevant-memories)>.*?(?:</\1>|\Z)",
    re.DOTALL | re.MULTILINE,
)
_DIRECTIVE = re.compile(
    r"</?final>|\[\[ ?(?:reply_to|audio_as)[^\[\]]*\]\]|\[(?:message_id|media attached)[^\[\]]*\]"
    r"|^MEDIA:.*|^System(?: \(untrusted\))?: \[.*",
    re.MULTILINE,
)
_ENVELOPE = re.compile(r"\A\s*\[[^\]\n]{0,200}\d{4}-\d\d-\d\d[ T]\d\d:\d\d[^\]\n]{0,40}\]")
_SILENCE = re.compile(r"\A\W*(?:NO_REPLY|HEARTBEAT_OK)\b|\b(?:NO_REPLY|HEARTBEAT_OK)\W*\Z")
_COMMAND = re.compile(r"/[a-z]+(?: \S+)?")
_PROMPT = re.compile(
    r"\[(?:cron:|OpenClaw |Inter-session|Subagent|System Message)|Read HEARTBEAT\.md"
    r"|Follow the heartbeat|Pre-compaction memory flush|A new session was started"
    r"|A scheduled reminder has been triggered|An async command you ran"
)
_FROM_ELSEWHERE = re.compile(r'<<<EXTERNAL_UNTRUSTED_CONTENT|"is_group_chat": ?true')
_SENTENCE_START = re.compile(r"\n|(?<=[.!?]) |(?<=。)")
_QUESTION_MARK = re.compile(r"[?\N{FULLWIDTH QUESTION MARK}\N{ARABIC QUESTION MARK}]")


def spoken(raw: str) -> str:
    """Empty if nothing was said. Line breaks stay, since they end sentences."""
    if len(raw) > MOST_WRAPPED:
        raw = f"{raw[:MOST_WRAPPED]}\n{raw[-TEXT_LENGTH:]}"
    text = _PRIVATE.sub("", _METADATA.sub("", raw.replace("\r\n", "\n")))
    text = _ENVELOPE.sub("", _DIRECTIVE.sub("", text))
    text = "\n".join(filter(None, (one_line(line, len(line)) for line in text.splitlines())))
    return "" if _SILENCE.search(text) else _shortened(text)


def is_command(text: str) -> bool:
    return _COMMAND.fullmatch(text) is not None


def is_machine_made(raw: str, text: str) -> bool:
    """Whether a `user` turn is a heartbeat, a hook, a timer or a group, and not the owner."""
    only_a_notice = not text and raw.lstrip().startswith("System")
    return bool(only_a_notice or _PROMPT.match(text) or _FROM_ELSEWHERE.search(raw))


def _shortened(text: str) -> str:
    if len(text) <= TEXT_LENGTH:
        return text
    after_any_code = text[-ENDING_LENGTH:].rpartition("```")[2]
    cut, *closing = _SENTENCE_START.split(after_any_code)
    ending = "\n".join(closing or [cut])
    if not _QUESTION_MARK.search(ending):
        ending = ""
    beginning = text[: TEXT_LENGTH - len(ending) - len("…\n```\n")].rstrip() + "…"
    if beginning.count("```") % 2:  # Left open, the block would swallow the question.
        beginning += "\n```"
    return f"{beginning}\n{ending}".rstrip()
