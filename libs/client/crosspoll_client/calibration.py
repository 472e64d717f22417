"""How right the cards have been."""

from crosspoll_client.transport import Transport


class CalibrationApi(Transport):
    pass
