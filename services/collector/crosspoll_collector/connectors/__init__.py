"""Sources that are read through a service's API. A plugin's connector needs only these names."""

from crosspoll_collector.connectors.connector import Connector, Errand, Prompts
from crosspoll_collector.readers import Reading
from crosspoll_common.plugins import Options

__all__ = ["Connector", "Errand", "Options", "Prompts", "Reading"]
