"""Section 6.2.9: toys that look alike in visible light or in infrared, and both modes in one graph."""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from PIL import Image

import avq
import gtvq
import sgmaker
from common.blocks import Block, FeatureImage, MiniBlock
from common.drawing import figures
from common.drawing.classic_graphs import draw_graph
from common.graphs import ModelGraph
from common.maps import VectorMap
from common.numerics.arrays import Array
from dylinkgm import ClassicMatcher
from experiments import outcomes
from experiments.toyland.build import Study
from experiments.toyland.controls import spreads
from experiments.toys import TOYS, Camera, Light, render, scenes

SHAPES = "car", "helicopter"
MODES = {"Visible": [0], "Infrared": [1], "Both, in one graph": [0, 1]}
NUDGES = (4, 1.0), (-4, 1.0), (0, 0.93)  # the roll and the zoom of each input
NOISE = 0.01  # of full white
HOT_FROM, COOL = 0.2, 0.2  # how far from a toy's middle its hot end begins, and the glow of the rest
GLOW = Light(ambient=1, diffuse=0, specular=0, shadows=False)  # heat needs no lamp
SEEDS = 3


class Scene(NamedTuple):
    name: str
    blocks: list[Block]  # one for each sensor


def _pictures(shape: str, camera: Camera) -> dict[str, tuple[Array, Array]]:
    """Visible and infrared pictures, from 0 to 1, of a toy in two paints with either its front or its rear hot."""
    mesh, light = TOYS[shape](), scenes.models()[shape].light
    paints = {"light": mesh.albedo, "dark": mesh.albedo.max() + mesh.albedo.min() - mesh.albedo}
    forward = mesh.vertices[:, 0]
    heats = {"front": np.where(forward > HOT_FROM, 1, COOL), "rear": np.where(forward < -HOT_FROM, 1, COOL)}
    visible = {name: render(replace(mesh, albedo=paint), camera, light) / 255 for name, paint in paints.items()}
    infrared = {name: render(replace(mesh, albedo=heat), camera, GLOW) / 255 for name, heat in heats.items()}
    return {f"{paint} {shape}, hot {end}": (visible[paint], infrared[end]) for paint in paints for end in heats}


def _scenes(roll: float, zoom: float, noise: float, rng: np.random.Generator) -> list[Scene]:
    made = []
    for shape in SHAPES:
        camera = scenes.models()[shape].camera
        for name, pictures in _pictures(shape, replace(camera, roll=roll, zoom=zoom * camera.zoom)).items():
            noisy = [(picture + rng.normal(0, noise, picture.shape)).clip(0, 1) for picture in pictures]
            made.append(Scene(name, [gtvq.decompose(picture) for picture in noisy]))
    return made


def _maps(models: list[Scene], seed: int) -> list[VectorMap]:
    """One for each sensor."""
    by_sensor = zip(*(scene.blocks for scene in models), strict=True)
    jets = [MiniBlock.joined([gtvq.select(block) for block in blocks]) for blocks in by_sensor]
    return [avq.train(each, avq.Learning(seed=seed)) for each in jets]


def _features(scene: Scene, maps: list[VectorMap]) -> list[FeatureImage]:
    named = [replace(block, view=replace(block.view, name=scene.name)) for block in scene.blocks]
    return [gtvq.quantize(block, map) for block, map in zip(named, maps, strict=True)]


def _tallies(models: list[Scene], inputs: list[Scene], maps: list[VectorMap]) -> dict[str, dict[str, int]]:
    enrolled, shown = ([_features(scene, maps) for scene in group] for group in (models, inputs))
    tallies = {}
    for title, sensors in MODES.items():
        joint = sgmaker.joint_map([maps[sensor] for sensor in sensors])
        model_graphs, graphs = (
            [sgmaker.fused_graph([modes[sensor] for sensor in sensors]) for modes in group]
            for group in (enrolled, shown)
        )
        matcher = ClassicMatcher(ModelGraph.joined([ModelGraph.of(graph, joint) for graph in model_graphs]))
        tallies[title] = outcomes.tally((outcomes.matched(matcher, graph), graph.view.name) for graph in graphs)
    return tallies


def _plate(models: list[Scene], maps: list[VectorMap]) -> Image.Image:
    """The first shape's four objects: what each sensor sees, and the graph of both."""
    shown = models[: len(models) // len(SHAPES)]
    figure, axes = figures.panels(3, len(shown), 2.4, 2.4)
    for (visible, infrared, both), scene in zip(axes.reshape(3, -1).T, shown, strict=True):
        figures.draw_view(visible, scene.blocks[0].view, scene.name)
        figures.draw_view(infrared, scene.blocks[1].view)
        graph = sgmaker.fused_graph(_features(scene, maps))
        draw_graph(both, graph, labelled=False)
        of_infrared = graph.positions[graph.labels >= maps[0].hits.size]
        both.scatter(*of_infrared.T, s=14, c=figures.ORANGE, edgecolors="black", linewidths=0.5, zorder=4)
    for each, title in zip(axes[:: len(shown)], MODES, strict=True):
        each.set_ylabel(title)
    return figures.rendered(figure)


def study() -> Study:
    rng = np.random.default_rng(0)
    models = _scenes(roll=0, zoom=1, noise=0, rng=rng)
    inputs = [scene for roll, zoom in NUDGES for scene in _scenes(roll, zoom, NOISE, rng)]
    maps_by_seed = [_maps(models, seed) for seed in range(SEEDS)]
    tallies = defaultdict(list)
    for maps in maps_by_seed:
        for title, tally in _tallies(models, inputs, maps).items():
            tallies[title].append(tally)
    return {
        "figure": _plate(models, maps_by_seed[0]),
        "rows": {title: spreads(each) for title, each in tallies.items()},
        "objects": len(models),
        "seeds": SEEDS,
    }
