"""The finds of one image so far. No two of them are the same object."""

from typing import NamedTuple

from dylinkgm.pose.footprints import Footprint
from dylinkgm.pose.parameters import Scenes


class Claim(NamedTuple):
    """A find, as far as it concerns the others."""

    name: str
    footprint: Footprint
    confidence: float


class Finds:
    def __init__(self, scenes: Scenes, first: Claim) -> None:
        self.scenes, self.known = scenes, [first]

    def could_take(self, claim: Claim) -> bool:
        """Whether it would be new, if a closer look made it certain."""
        return self._is_new(claim._replace(confidence=1))

    def take(self, claim: Claim) -> bool:
        """Whether it is new, and so was added."""
        if is_new := self._is_new(claim):
            self.known.append(claim)
        return is_new

    def _is_new(self, claim: Claim) -> bool:
        return not any(self._stands_for(earlier, claim) for earlier in self.known)

    def _stands_for(self, earlier: Claim, claim: Claim) -> bool:
        """Whether they are one object. One may lie within another, if that has another name.

        A faint find does not stand in the way of one that is no longer faint.
        """
        is_faint = claim.confidence < self.scenes.faint
        if earlier.confidence < self.scenes.faint and not is_faint:
            return False
        if not (inside := claim.footprint.share_within(earlier.footprint)):
            return False
        shares = inside, earlier.footprint.share_within(claim.footprint)
        may_nest = claim.name != earlier.name and not is_faint
        return (min(shares) if may_nest else max(shares)) > self.scenes.overlap
