"""The pose method's parameters for nodes."""

from dataclasses import dataclass

from common.parameters import Parameters, option


@dataclass(frozen=True)
class Nodes(Parameters):
    """The pose method's nodes. Distances are in the points of a field, which are two pixels apart."""

    floor: float = option(0.04, "Share of the largest saliency that a node must have.", 0, 1)
    faintest: float = option(0.004, "Saliency below which is only the rounding of a blank picture.", 0, 1)
    inner_ring: float = option(2.0, "Radius of a constellation's inner ring.", 0, 16)
    outer_ring: float = option(4.0, "Radius of its outer ring.", 0, 16)
    on_object_from: float = option(0.3, "Share of a view's node's narrowest pool that must be object.", 0, 1)
    inside_from: float = option(0.97, "Share of its widest pool below which it is on the outline.", 0, 1)
    clear_from: float = option(0.998, "Share of that pool below which its rings still see the backdrop.", 0, 1)
