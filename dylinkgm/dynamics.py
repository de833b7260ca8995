"""How a link follows the correlation of its two neurons (4.3.2), within the rails of Eq. 4.9.

The classic method offers every rule. The pose method binds by rail capture.
"""

from common.numerics.compiled import inlined


@inlined
def temporal_correlation(first: float, second: float) -> float:
    """Eq. 4.22 for outputs from 0 to 1: 1 if both fire, −1 if one does, 0 if neither."""
    return first * second - abs(first - second)


@inlined
def rail_capture(share: float, correlation: float, peak: float, rise: float, fall: float) -> float:
    """Eq. 4.24: the next J/T of a link. `peak`, `rise` and `fall` are P, d1 and d2."""
    parabola = peak * (1 - (2 * share - 1) ** 2)  # Eq. 4.25
    anti_halo = rise if correlation > 0 else fall  # Eq. 4.26
    return min(max(share + correlation * parabola * anti_halo, 0.0), 1.0)


@inlined
def update_constant(strength: float, ceiling: float, correlation: float, step: float) -> float:
    """Eq. 4.23: the next J."""
    return min(max(strength + step * correlation, 0.0), ceiling)


@inlined
def hebbian(strength: float, ceiling: float, all_ceilings: float, product: float, alpha: float, kappa: float) -> float:
    """Update 2 of appendix J: the next J. `all_ceilings` is the sum of T over the links into the same neuron."""
    return min(max(strength - alpha * strength + kappa * ceiling / max(all_ceilings, 1e-12) * product, 0.0), ceiling)
