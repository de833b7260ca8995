"""The dissertation's vector map, learned from a mini-block (2.2.1)."""

from dataclasses import replace

import numpy as np

from avq.kohonen import learn
from avq.parameters import Learning
from common.blocks import MiniBlock
from common.errors import DylinkError
from common.maps import VectorMap
from common.numerics.arrays import Array, Floats, Ints, unit

MAX_NUMBERS = 2**25  # in a map's vectors


def train(jets: MiniBlock, learning: Learning = Learning(), start: VectorMap | None = None) -> VectorMap:
    """From random unit vectors, or from `start`, whose size it then keeps."""
    if not len(jets.jets):
        raise DylinkError("there are no jets to learn from")
    if learning.size**2 * jets.bank.depth > MAX_NUMBERS:
        raise DylinkError(f"a map of that size would hold more than the limit of {MAX_NUMBERS:,} numbers")
    rng = np.random.default_rng(learning.seed)
    if start:
        start.bank.check(jets.bank, "the mini-block", "the map to start from")
    vectors = start.vectors if start else unit(rng.standard_normal((learning.size, learning.size, jets.bank.depth)))
    used = used_jets(jets, learning)
    strengths = jets.saliency[used] / jets.saliency.max() if learning.saliency_gain else np.ones(used.sum(), np.float32)
    vectors, errors = learn(vectors, jets.jets[used], strengths, learning, rng)
    map = VectorMap(jets.bank, vectors, errors, np.zeros(vectors.shape[:2], np.int32), learning.error_window)
    return replace(map, hits=histogram(map, map.quantize(jets.jets[used])[0]))


def used_jets(jets: MiniBlock, learning: Learning) -> Array:
    """Whether each is salient enough to be learned."""
    return np.asarray(jets.saliency / jets.saliency.max() >= learning.threshold / 100)


def histogram(map: VectorMap, labels: Ints) -> Ints:
    """Figure 5.27: how many of the labels fall on each unit."""
    return np.bincount(labels, minlength=map.hits.size).astype(np.int32).reshape(map.hits.shape)


def mapped(jets: MiniBlock, map: VectorMap) -> tuple[Ints, Floats]:
    """Figure 5.10: each jet's label and error."""
    map.bank.check(jets.bank, "the mini-block", f"the map {map.name}".rstrip())
    return map.quantize(jets.jets)
