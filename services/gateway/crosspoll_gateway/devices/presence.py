from datetime import timedelta

ACTIVE_FOR = timedelta(minutes=6)
