"""The production routine model, tested on a log that it learns from as it goes."""

from crosspoll_cli.backtesting.scores import Scores
from crosspoll_cli.backtesting.walk import Prediction, backtest

__all__ = ["Prediction", "Scores", "backtest"]
