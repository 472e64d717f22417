from tests.fuzz import answers, files, words
from tests.fuzz.target import Target

TARGETS = {
    each.name: each
    for module in (files, answers, words)
    for each in vars(module).values()
    if isinstance(each, Target)
}
