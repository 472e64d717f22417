"""A stand-in for a trained twin, since the usual tests run without the `train` extra."""

from crosspoll_dpo_exporter.twin.speaking import Answer


class Parrot:
    def __init__(self, says):
        self.says, self.asked = says, []

    def answer(self, question, _abandoned):
        self.asked.append(question)
        return Answer(self.says, 10, 2, finished=True)
