from crosspoll_client.transport import Transport


class InterestsApi(Transport):
    pass
