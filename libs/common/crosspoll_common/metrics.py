"""The runtime's Prometheus metrics. No label names a user."""

from prometheus_client import Counter, Gauge, Histogram

SECONDS = (0.005, 0.02, 0.1, 0.5, 1, 5, 30, 120, 600)

EVENTS_HANDLED = Counter("crosspoll_events_handled", "Events taken from the log.", ["service"])
BATCH_SECONDS = Histogram(
    "crosspoll_batch_seconds", "From first decision to last publish.", ["service"], buckets=SECONDS
)
LAG = Gauge("crosspoll_lag_events", "Events in the log that are not yet taken.", ["service"])
PARTITIONS_OWNED = Gauge("crosspoll_partitions_owned", "Held by this process.", ["service"])
RESTARTS = Counter("crosspoll_loop_restarts", "Times that the loop had to start over.", ["service"])
PARKED_USERS = Gauge("crosspoll_parked_users", "Users waiting behind a bad event.", ["service"])
PARKED_AGE = Gauge("crosspoll_parked_age_seconds", "Of the oldest parked event.", ["service"])
TIMER_LATENESS = Histogram(
    "crosspoll_timer_lateness_seconds", "From due to fired.", ["service"], buckets=SECONDS
)
TIMER_OVERDUE = Gauge("crosspoll_timer_overdue_seconds", "Of the longest overdue.", ["service"])
JOBS = Counter("crosspoll_jobs", "Attempts at slow work.", ["service", "outcome"])
COUNTER_RELOADS = Counter("crosspoll_counter_reloads", "Redis counters taken from Postgres.")
SERVER_UP = Gauge("crosspoll_server_up", "Whether it answers this process.", ["server"])
STORAGE = Gauge("crosspoll_storage_bytes", "Of its tables and indexes in Postgres.", ["service"])
LOG_SIZE = Gauge("crosspoll_log_bytes", "Of one copy of the events.")
