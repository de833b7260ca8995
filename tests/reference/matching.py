"""The pose method's matcher in plain numpy."""

import numpy as np
from scipy import ndimage

from common.pose.constellations import BLUENESS, DIRECTION, LEVEL, OUTLINE, REDNESS, ROLE, SAME_CELL, X, Y
from common.pose.pyramid import CORNER


def places(nodes):
    """As complex numbers, in the units of a pose."""
    return ((2 * nodes[:, X] - 5) + 1j * (2 * nodes[:, Y] - 5)) * 2 ** (nodes[:, LEVEL] / 2)


def similarities(label, others):
    return 1 - np.square(others.astype(float) - label).sum(axis=-1) / 80_000


def links(label, units, model, rules):
    """One grey leader's links as {view: similarity}, and its reference."""
    filed = np.flatnonzero(np.isin(model.graphs.units, units))
    ranked = sorted(zip(similarities(label, model.graphs.labels[filed]), model.graphs.owners[filed], strict=True))[::-1]
    linked = {}
    for place, (similarity, view) in enumerate(ranked):
        if similarity <= rules.least_similarity or place == 15 or (view not in linked and len(linked) == rules.links):
            return linked, max(similarity, rules.least_similarity)
        linked.setdefault(view, similarity)
    return linked, rules.least_similarity


def agreement(inputs, targets, rules):
    """(links, links) between these input and model nodes: whether the row's pose agrees with the column's link."""
    shifts = inputs[:, LEVEL] - targets[:, LEVEL]
    turns = np.exp(2j * np.pi * (inputs[:, DIRECTION] - targets[:, DIRECTION]) / 256)
    in_input, in_view = (places(each) - places(each)[:, None] for each in (inputs, targets))
    misses = np.abs((turns * 2 ** (shifts / 2))[:, None] * in_view - in_input) ** 2
    slacks = (rules.slack**2 * 2.0 ** inputs[:, LEVEL])[:, None] + rules.spread * np.abs(in_input) ** 2
    return (
        (misses <= slacks)
        & ((turns / turns[:, None]).real >= rules.least_cosine)
        & (abs(shifts - shifts[:, None]) <= 1)
    )


def captured(agrees, ceilings, rules):
    """J/T after six steps of rail capture."""
    shares = np.full(len(ceilings), 0.5)
    for _ in range(6):
        support = agrees @ (ceilings * shares)
        gains = np.where(support >= support.max() / 2, rules.rise, -rules.fall)
        shares = (shares + gains * rules.peak * (1 - (2 * shares - 1) ** 2)).clip(0, 1)
    return shares


def carried(pose, point):
    x, y, w = pose.matrix @ [point.real, point.imag, 1]
    return complex(x, y) / w


def readings(scene, graphs, view, pose, cast, rules):
    """The evidence, the coverage and the number of links of one view at a pose. `cast` is (saturation, red, blue)."""
    own = slice(*graphs.starts[view : view + 2])
    nodes, labels = graphs.nodes[own], graphs.labels[own]
    evidence = found = expected = linked = 0
    for cell in np.split(np.arange(len(nodes)), np.flatnonzero(nodes[:, ROLE] & SAME_CELL == 0)[1:]):
        level = nodes[cell[0], LEVEL] + round(np.log2(np.linalg.det(_slopes(pose, places(nodes)[cell[0]]))))
        if not 0 <= level < len(scene.shapes):
            continue
        worth = rules.outline_worth if nodes[cell[0], ROLE] & OUTLINE else 1
        expected += worth
        pairs = [
            (*each, node) for node in cell for each in _partners(scene, nodes[node], labels[node], pose, level, rules)
        ]
        similarity, partner, node = max(pairs, default=(0, 0, 0))
        if similarity > rules.least_similarity:
            colours = scene.nodes[partner, [REDNESS, BLUENESS]] - cast[0] * nodes[node, [REDNESS, BLUENESS]] - cast[1:]
            difference = np.square(colours).sum() if cast[0] else 0
            evidence += max(
                similarity - rules.colour_weight * difference - scene.references[partner] + rules.allowance, 0
            )
            quality = (similarity - rules.least_similarity) / (1 - rules.least_similarity)
            found += worth * quality * (1 + quality) / 2 / (1 + difference / rules.other_colour**2)
            linked += 1
    return evidence, found / (expected + rules.few_cells), linked


def _slopes(pose, point):
    changes = np.array([carried(pose, point + step) - carried(pose, point - step) for step in (0.5, 0.5j)])
    return np.array([changes.real, changes.imag])


def _partners(scene, node, label, pose, level, rules):
    point = places(node[None])[0]
    on_field = carried(pose, point) / 2 ** (level / 2) / 2 + 2.5 + 2.5j
    angle = 2 * np.pi * node[DIRECTION] / 256
    normal = np.linalg.inv(_slopes(pose, point)).T @ [np.cos(angle), np.sin(angle)]
    turns = (scene.nodes[:, DIRECTION] - round(np.arctan2(*normal[::-1]) * 128 / np.pi) + 128) % 256 - 128
    cells = np.floor((np.array([on_field.real, on_field.imag]) + 0.5) / 2)
    near = (np.abs(scene.nodes[:, [X, Y]] // 2 - cells) <= 1).all(axis=1) & (scene.nodes[:, LEVEL] == level)
    for partner in np.flatnonzero(near & (np.abs(turns) <= rules.turn_slack)):
        yield similarities(label, scene.labels[partner]), partner


def regression(seen, own, rules):
    """Saturation, cast, correlation and mean weight, for (points, 2) chroma in the input and in the view."""
    weights, saturation, cast = np.ones(len(seen)), 1, 0
    for done in range(rules.rounds):
        if done:
            misses = np.square(seen - saturation * own - cast).sum(axis=1)
            weights = (1 + misses / (1 + np.square(own / rules.vivid).sum(axis=1)) / rules.outlier**2) ** -2.0
        mean_seen, mean_own = (np.average(each, 0, weights) for each in (seen, own))
        products, squares = (np.average((each * own).sum(axis=1), 0, weights) for each in (seen, own))
        covariance = products - rules.cast_share * mean_seen @ mean_own + rules.saturation_trust
        variance = squares - rules.cast_share * mean_own @ mean_own + rules.saturation_trust
        saturation = np.clip(covariance / variance, rules.palest, rules.richest)
        cast = rules.cast_share * (mean_seen - saturation * mean_own)
    seen, own = seen - mean_seen, own - mean_own
    both, first, second = (
        np.average((one * other).sum(axis=1), 0, weights) + rules.flat
        for one, other in ((seen, own), (seen, seen), (own, own))
    )
    return saturation, *cast, both / np.sqrt(first * second), (weights.sum() + 0.5) / (len(seen) + 1)


def warped(plane, pose, shape, taps):
    """Each pixel as the mean of taps² bilinear samples, spread over two pixels."""
    rows, cols = np.indices(shape) + 0.5
    offsets = (2 * np.arange(taps) + 1) / taps - 1
    samples = []
    for down in offsets:
        for across in offsets:
            points = pose.carried(np.dstack([cols + across, rows + down]) + CORNER)
            samples.append(ndimage.map_coordinates(plane, [points[..., 1], points[..., 0]], order=1, mode="nearest"))
    return np.mean(samples, axis=0)
