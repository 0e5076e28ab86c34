"""Whether a text fits the policy's budget and the host's own cap."""

from msgspec import Struct, field

from compactor.core.cap import Cap
from compactor.pack.tokens import TokenCounter
from compactor.policy.models import Budget


class SizeLimit(Struct):
    budget: Budget
    cap: Cap | None = None
    tokens: TokenCounter = field(default_factory=TokenCounter)

    def fits_target(self, text: str) -> bool:
        return self._fits(text, self.budget.tokens)

    def fits_ceiling(self, text: str) -> bool:
        target = self.budget.tokens
        return self._fits(text, target and max(target, self.budget.ceiling or 0))

    def _fits(self, text: str, tokens: int | None) -> bool:
        size = len(text.encode())
        if size > (self.budget.bytes or size) or (self.cap and not self.cap.holds(text)):
            return False
        return tokens is None or size <= tokens or self.tokens(text) <= tokens
