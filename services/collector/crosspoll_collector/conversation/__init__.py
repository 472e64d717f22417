"""What a person's messages say about their situation, found without a model."""

from crosspoll_collector.conversation.context import conversation_context, turning_points
from crosspoll_collector.conversation.echoes import is_our_own

__all__ = ["conversation_context", "is_our_own", "turning_points"]
