"""Ties an answer to its evidence: no invented citation, and none that fails its sentence."""

from crosspoll_analyst.grounding.comparing import cross_check
from crosspoll_analyst.grounding.concluding import conclude
from crosspoll_analyst.grounding.selecting import select
from crosspoll_analyst.grounding.standing import citable, is_untrusted, verdicts

__all__ = ["citable", "conclude", "cross_check", "is_untrusted", "select", "verdicts"]
