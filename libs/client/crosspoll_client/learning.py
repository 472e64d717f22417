from crosspoll_client.transport import Transport


class LearningApi(Transport):
    pass
