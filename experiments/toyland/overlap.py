"""Section 6.2.8: the biplane in front of the elephant, which the dissertation predicts and does not try."""

import numpy as np

from common.drawing import figures
from common.numerics.arrays import Array
from experiments.toyland.build import Build, Study
from experiments.toys import TOYS, render_with_alpha, scenes

FRONT, BEHIND = "biplane-90", "elephant"
SIDE = 128
OFFSETS = (0, 28, 56, 84, 112)  # pixels from the elephant's middle to the biplane's


def _placed(name: str, left: int) -> tuple[Array, Array]:
    """A model's picture and coverage on a frame that is wide enough for both toys."""
    shot = scenes.models()[name]
    margins = (0, 0), (left, max(OFFSETS) - left)
    picture, alpha = render_with_alpha(TOYS[shot.toy](), shot.camera, shot.light, SIDE)
    return np.pad(picture, margins), np.pad(alpha, margins)


def _scores(build: Build, picture: Array) -> Array:
    """(seeds, 3): of the toy in front, of the one behind, and of the best other model."""
    block, rows = build.block_of(picture), []
    for replica in build.replicas:
        match = replica.matcher.match(replica.graph(block))
        assert match
        others = [score for name, score in match.scores.items() if name not in (FRONT, BEHIND)]
        rows.append([match.scores[FRONT], match.scores[BEHIND], max(others)])
    return np.array(rows)


def study(build: Build) -> Study:
    behind, behind_alpha = _placed(BEHIND, 0)
    figure, axes = figures.panels(2, len(OFFSETS), 2, 1.8, sharey="row", height_ratios=(1, 1.6))
    rows = []
    for above, below, offset in zip(*axes.reshape(2, -1), OFFSETS, strict=True):
        front, alpha = _placed(FRONT, offset)
        picture = np.rint(front + (1 - alpha) * behind).clip(0, 255).astype(np.uint8)
        scores, hidden = _scores(build, picture), float(np.average(alpha, weights=behind_alpha))
        figures.draw(above, picture, f"{hidden:.0%} hidden", cmap="gray", vmin=0, vmax=255)
        means, colours = scores.mean(axis=0), (figures.BLUE, figures.ORANGE, figures.GREY)
        below.bar(["biplane", "elephant", "other"], means, yerr=scores.std(axis=0, ddof=1), color=colours)
        below.tick_params(axis="x", labelsize=8)
        both_lead = int((scores[:, :2].min(axis=1) > scores[:, 2]).sum())
        rows.append({"hidden": hidden, "biplane": means[0], "elephant": means[1], "both_lead": both_lead})
    axes[len(OFFSETS)].set(ylabel="score", ylim=(0, 1))
    return {"figure": figures.rendered(figure), "rows": rows}
