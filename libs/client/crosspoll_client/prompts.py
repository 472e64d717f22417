from crosspoll_client.transport import Transport


class PromptsApi(Transport):
    pass
