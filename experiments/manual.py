"""`python -m experiments.manual FOLDER` draws the manual's pictures."""

from pathlib import Path

import click
import numpy as np
from PIL import Image

import gtvq
import sgmaker
from common.drawing import figures
from common.drawing.pose_graphs import draw_pose_graph
from common.files.writing import write_image
from common.numerics.arrays import Array
from common.pose.constellations import LEVEL
from dylinkgm import Gallery
from experiments import packs
from experiments.toys import scenes
from gtvq.pose.pictures import directions_of

SHOWN_LEVELS = 1, 3


def pose_method() -> Array:
    """A view's fields and nodes at two levels, above the explanation of a scene that holds it."""
    gallery = Gallery.enroll({f"Pack {seed}": packs.pack(seed) for seed in range(5)}, whole=True)
    scene = packs.shapes(99, (520, 400), 90, 110)
    turned = packs.pack(2).convert("RGBA").rotate(25, Image.Resampling.BICUBIC, expand=True)
    scene.paste(turned, (130, 40), turned)
    explanation, view = gallery.explain(scene), gallery.model.views[2]
    pyramid = gtvq.pyramid_of(view, True)
    nodes = sgmaker.pose_graph(pyramid).nodes
    with figures.styled():
        figure, (first, *others) = figures.panels(1, 5, explanation.width / figures.DPI / 5, 2.9)
        figures.draw_view(first, view, "A view")
        for level, field, graph in zip(SHOWN_LEVELS, others[::2], others[1::2], strict=True):
            figures.draw(field, directions_of(pyramid, level), f"Level {level}: edge directions")
            draw_pose_graph(graph, view, nodes[nodes[:, LEVEL] == level], "and their nodes")
        above = figures.rendered(figure)
    width = min(above.width, explanation.width)
    return np.vstack([np.asarray(each)[:, :width] for each in (above, explanation)])


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    write_image(pose_method(), folder / "pose.png")
    shots = scenes.models()
    turned = Image.fromarray(shots["elephant"].picture(192)).rotate(35, Image.Resampling.BICUBIC, expand=True)
    Gallery.enroll({name: shot.picture() for name, shot in shots.items()}).explain(turned, folder / "explain.gif")


if __name__ == "__main__":
    main()
