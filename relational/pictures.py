"""Pictures of Γ and of sections."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from common.drawing import figures
from common.shell.show import Drawings
from relational.comparators import Section
from relational.invariants import Features
from relational.transformations import details, windows

SECTIONS = {"delta": "Δ", "alpha": "A", "beta": "B"}


def drawings(transformation: int | None = None, window: int | None = None) -> Drawings:
    """What `show` draws; by default for the identity and the fullest window."""
    figure = partial(_figure, transformation, window)
    alone = {name: partial(figure, (name,)) for name in ("gamma", *SECTIONS)}
    return {Features: {"overview": partial(figure, ("gamma", *SECTIONS)), **alone}}


def _figure(transformation: int | None, window: int | None, subjects: tuple[str, ...], features: Features) -> Figure:
    values, _ = details(features.pattern, features.comparison)
    i = int((np.abs(features.scales - 1) + features.angles).argmin()) if transformation is None else transformation
    k = int(values.sum(axis=(1, 2)).argmax()) if window is None else window
    figure, (first, *others) = figures.panels(1, len(subjects) + 1, 2.9, 2.8, features.name)
    figures.draw(first, features.pattern, "Pattern")
    for axes, subject in zip(others, subjects, strict=True):
        if subject == "gamma":
            draw_gamma(axes, features)
            continue
        section = features.beta(i) if subject == "beta" else getattr(features, subject)(i, k)
        title = f"{SECTIONS[subject]} at {features.angles[i]:g}°, ×{features.scales[i]:.3g}" + f", window {k}" * (
            subject != "beta"
        )
        draw_section(axes, section, title, features.comparison.shift_step)
    if {"delta", "alpha"} & set(subjects):
        row, col, side = windows(features.comparison)[k]
        first.add_patch(Rectangle((col - 0.5, row - 0.5), side, side, fill=False, color=figures.ORANGE))
    return figure


def draw_gamma(axes: Axes, features: Features) -> None:
    """Bars over the rotations, or a map if there are several scales."""
    count = features.comparison.rotations
    table = features.normalised.reshape(-1, count)
    if len(table) > 1:
        axes.pcolormesh(features.angles[:count], features.scales[::count], table, cmap="gray_r", vmin=0)
        axes.set_ylabel("scale")
    else:
        axes.bar(features.angles, table[0], 0.8 * 360 / count, color=figures.BLUE)
    axes.set(title="Γ/max(Γ)", xlabel="rotation", xticks=range(0, 360, 90))


def draw_section(axes: Axes, section: Section, title: str, step: int = 1) -> None:
    """A map over the shifts, which are `step` apart."""
    (top, left), (bottom, right) = (
        section.first - step / 2,
        section.first + step * (np.array(section.values.shape) - 0.5),
    )
    picture = axes.imshow(section.values, cmap="viridis", extent=(left, right, bottom, top))
    axes.set(title=title, xlabel="shift in x", ylabel="shift in y")
    axes.figure.colorbar(picture, ax=axes, shrink=0.7)
