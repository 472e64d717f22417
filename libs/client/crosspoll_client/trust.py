from crosspoll_client.transport import Transport


class TrustApi(Transport):
    pass
