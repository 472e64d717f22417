"""Other spellings of one name: a country's adjective, a gas's formula."""

import re

_SAME = {
    "CO2": "carbon dioxide|co 2",
    "CH4": "methane",
    "Africa": "African",
    "Australia": "Australian",
    "Brazil": "Brazilian",
    "Britain": "British",
    "Canada": "Canadian",
    "China": "Chinese",
    "Europe": "European",
    "France": "French",
    "Germany": "German",
    "India": "Indian",
    "Ireland": "Irish",
    "Italy": "Italian",
    "Japan": "Japanese",
    "Mexico": "Mexican",
    "Netherlands": "Dutch",
    "Norway": "Norwegian",
    "Russia": "Russian",
    "Spain": "Spanish",
    "Sweden": "Swedish",
    "Switzerland": "Swiss",
    "Ukraine": "Ukrainian",
}
_ALIAS = re.compile(
    "|".join(rf"\b(?P<{name}>{aliases})\b" for name, aliases in _SAME.items()), re.IGNORECASE
)


def unaliased(text: str) -> str:
    return _ALIAS.sub(lambda found: found.lastgroup or found[0], text)
