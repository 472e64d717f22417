"""What an accepted card can run. A plugin's executor needs only these names."""

from crosspoll_router.executors.executor import Arguments, Done, Executor, Occasion

__all__ = ["Arguments", "Done", "Executor", "Occasion"]
