from crosspoll_client.transport import Transport


class ExperienceApi(Transport):
    pass
