"""A preference in words: a description for the person, and an instruction for a model."""

from collections.abc import Sequence
from statistics import median

from crosspoll_events.preferences import Preference, WorkflowStep
from crosspoll_preferences.lifecycle import SHOWN_TIMES

_WORDS = {
    ("length", "shorter"): ("Prefers shorter output", "Keep it short and concise."),
    ("length", "longer"): ("Prefers longer output", "Write at more length, and in more detail."),
    ("layout", "bullets"): ("Prefers bullet points", "Use bullet points, one for each item."),
    ("layout", "prose"): ("Prefers prose", "Write in prose: whole sentences, in paragraphs."),
    ("layout", "table"): ("Prefers tables", "Lay it out as a table."),
    ("emoji", "none"): ("Prefers no emoji", "Use no emoji."),
    ("emoji", "some"): ("Likes emoji", "Use an emoji where one fits."),
    ("greeting", "none"): ("Prefers no greeting", "Start without a greeting."),
    ("greeting", "some"): ("Likes a greeting", "Open with a greeting."),
    ("sign_off", "none"): ("Prefers no sign-off", "End without a sign-off."),
    ("sign_off", "some"): ("Likes a sign-off", "End with a sign-off."),
}


def worded(taste: Preference, samples: Sequence[str]) -> Preference:
    """`samples` are the latest lengths, greetings or sign-offs that the person chose."""
    term, settled = taste.term, len(samples) >= SHOWN_TIMES
    if taste.trait == "distilled":
        description, instruction = taste.value.removesuffix("."), taste.value
    elif taste.trait == "term":
        description = f"Prefers '{taste.value}' to '{term}'"
        instruction = f'Say "{taste.value}" instead of "{term}".'
    else:
        description, instruction = _WORDS[taste.trait or "", taste.value]
        if taste.trait == "length" and settled:
            instruction += f" About {median(map(int, samples)):.0f} words is usual."
        elif settled and len(set(samples)) == 1:
            term = samples[0]
        if term:
            description = f"{description}: '{term}'"
            instruction = f'{instruction.removesuffix(".")}: "{term}".'
    if taste.about:
        description = f"{description}, for {taste.about}"
        instruction = f"For {taste.about}: {instruction}"
    return taste.model_copy(
        update={"description": description, "instruction": instruction, "term": term}
    )


def chain_in_words(steps: Sequence[WorkflowStep]) -> tuple[str, str]:
    names = [f"{step.plugin} {step.command}" for step in steps]
    usual = ", then ".join(names)
    return " → ".join(names), f"The person usually runs {usual}. Offer the step that comes next."
