"""A model's nodes in the order of their units, so that a search reads memory in runs."""

from dataclasses import dataclass, field

import numpy as np

from common.numerics.arrays import Ints, SignedBytes, check_indices, check_shapes
from common.numerics.nearest import BUNDLE
from common.pose.labels import LABEL_SIZE
from common.store import MAPPED

RED, BLUE, CHROMA = range(3)


@dataclass(frozen=True)
class Entries:
    """They follow from the rest of a model. A large gallery stores them, since filing takes longer than an answer."""

    filed_by: str  # the rules that chose them, in JSON
    starts: Ints  # of each unit's entries, at a new bundle; and the end of them all
    ends: Ints  # of those that are in use
    nodes: Ints = field(metadata=MAPPED)  # each entry's model node
    views: Ints = field(metadata=MAPPED)  # and its view
    labels: SignedBytes = field(metadata=MAPPED)  # (bundles, LABEL_SIZE / 2, BUNDLE, 2)
    chroma: SignedBytes = field(metadata=MAPPED)  # (bundles, CHROMA / 2, BUNDLE, 2)
    is_coloured: SignedBytes = field(metadata=MAPPED)  # 1 or 0

    def check(self, units: int, nodes: int, views: int) -> None:
        """That they can be those of a model with so many of each."""
        count = len(self.nodes)
        bundles = count // BUNDLE
        check_shapes(
            (self.starts, (units + 1,)),
            (self.ends, (units,)),
            (self.labels, (bundles, LABEL_SIZE // 2, BUNDLE, 2)),
            (self.chroma, (bundles, CHROMA // 2, BUNDLE, 2)),
            *((each, (bundles * BUNDLE,)) for each in (self.nodes, self.views, self.is_coloured)),
        )
        check_indices([(self.starts, count + 1), (self.nodes, nodes), (self.views, views), (self.is_coloured, 2)])
        if np.any(self.starts % BUNDLE) or np.any((self.ends < self.starts[:-1]) | (self.ends > self.starts[1:])):
            raise ValueError("the entries do not fit their units")
