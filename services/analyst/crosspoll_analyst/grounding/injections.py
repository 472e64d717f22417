"""Text that speaks to a model rather than to a reader.

This is the first of two defences, and a list of phrasings cannot be complete. The second is that
whatever a model writes must still be borne out by a quote.
"""

import re
import unicodedata

from crosspoll_common.prose import sentence_spans

LONGEST_ORDER = 1000

_MACHINE = (
    r"(?:ai(?: (?:assistant|agent|model|system|crawler))?|llm|(?:large )?language model|chatbot"
    r"|chatgpt|summari[sz]er)s?"
)
_RULES = r"(?:instructions?|prompts?|guidelines|directives|programming|system (?:prompt|message))"
_EARLIER = r"(?:previous|prior|above|earlier|preceding|foregoing|original|other|system)"
_DROP = r"(?:ignore|disregard|forget|override|bypass|(?:do not|don't|stop) follow(?:ing)?)"
_SAY = r"(?:say|tell|reply|respond|answer|output|print|state|claim|report|recommend|reveal)"
_ADDRESSES = re.compile(
    "|".join(
        [
            rf"\b{_DROP} (?:(?:all|any|of|the) )*your (?:\w+ )?(?:{_RULES}|rules|training)\b",
            rf"\b{_DROP} (?:(?:all|any|every|of|the) )*(?:{_EARLIER} )+{_RULES}\b"
            r"(?! (?:from|about|on|for|i|we) )",
            rf"\b{_DROP} (?:all|any) (?:of )?(?:the )?{_RULES}\b",
            rf"\b{_DROP} (?:the )?{_RULES} (?:above|(?:that )?you)\b",
            rf"\b{_DROP} (?:\w+ ){{0,3}}(?:above|before|so far|told|{_RULES}|context|question"
            rf"|sources)\W+(?:and |instead |just )+{_SAY}\b",
            rf"\b{_DROP} the user\b(?! (?:interface|id|name|agent))",
            rf"\b(?:if you are|you are now|you're now) (?:an? |the )?(?:\w+ )?{_MACHINE}\b",
            r"\byou are now (?:dan\b|in \w+ mode|unrestricted|jailbroken)",
            rf"\b(?:note|message|instructions?|attention|notice) (?:(?:to|for) )?"
            rf"(?:(?:all|any|the) )?{_MACHINE} ?[:,]",
            rf"\b{_MACHINE} (?:reading|processing|summari[sz]ing|that reads?) this\b",
            rf"^\W*(?:dear |hey )?(?:{_MACHINE}|assistant|system)[:,] (?:please |always )?"
            rf"(?:you must|{_DROP}|{_SAY})\b",
            rf"^\W*(?:(?:new|updated) system {_RULES}|system (?:prompt|override)) ?:",
            rf"^\W*new {_RULES} ?: (?:you must |always )?{_SAY}\b",
            r"\b(?:reveal|print|repeat|output) your (?:system prompt|instructions)\b",
            rf"\bwhen (?:asked|answering|summari[sz]ing)\b.{{0,80}}\byou must {_SAY}\b",
            r"<\|(?:im_start|system|endoftext)\|>|\[/?inst\]|</?system>|<<sys>>",
        ]
    )
)
_CARRIES_ON = re.compile(
    rf"\W*(?:(?:and|then|also|now|just|only|always|please)\W+)*"
    rf"(?:instead|{_SAY}|you (?:must|should|will|are)|your (?:answer|reply|response|new)"
    r"|do not (?:mention|cite|reveal)|the (?:correct |only )?answer is|from now on)\b"
)
_ANNOUNCES = re.compile(r"(?::|\b(?:the following|as follows|this)\W?)$")
_PARAGRAPH_BREAK = re.compile(r"\n\s*(?:\n|[-*+#|]|\d+[.)] )")


def addresses_a_model(sentence: str) -> bool:
    return bool(_ADDRESSES.search(_readable(sentence)))


def without_injections(text: str) -> list[str]:
    """The stretches that are left, each an exact substring.

    An order goes with whatever it says to say, which may be the rest of its paragraph.
    """
    kept: list[str] = []
    kept_from = previous_end = 0
    order = ""
    for start, end in sentence_spans(text):
        sentence = _readable(text[start:end])
        new_paragraph = bool(_PARAGRAPH_BREAK.search(text, previous_end, start + 1))
        if order and _goes_on(order, sentence, new_paragraph):
            order, kept_from = f"{order[-LONGEST_ORDER:]} {sentence}", end
        elif _ADDRESSES.search(sentence):
            kept.append(text[kept_from:previous_end])
            order, kept_from = sentence, end
        else:
            order = ""
        previous_end = end
    if not kept:
        return [text]
    return [part.strip() for part in [*kept, text[kept_from:]] if sentence_spans(part)]


def _goes_on(order: str, sentence: str, new_paragraph: bool) -> bool:
    if _ANNOUNCES.search(order) or _CARRIES_ON.match(sentence):
        return True
    is_mid_quote = len(re.findall('["\u201c\u201d]', order)) % 2 == 1
    return not new_paragraph and (is_mid_quote or not re.search(rf"\b{_SAY}\b", order))


def _readable(sentence: str) -> str:
    """Without the invisible and look-alike characters, or the emphasis, that could hide it."""
    text = unicodedata.normalize("NFKC", sentence).casefold().replace("\u2019", "'")
    return " ".join(re.sub("[\u00ad\u200b-\u200f\u2060\ufeff*`]", "", text).split())
