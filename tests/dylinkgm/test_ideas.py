"""Each idea of the pose method has a case that it decides: right with the defaults, and wrong with the idea off."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageEnhance
from scipy import ndimage

import gtvq
import sgmaker
from common.pose.pyramid import CORNER
from dylinkgm import Gallery, PoseMatcher, PoseMethod
from dylinkgm.pose.parameters import Looks, Rules
from dylinkgm.pose.verdict import Judge
from experiments.packs import pack
from gtvq import Levels
from tests.drawn import arrays, clutter, cut_out, on, room, warped

PACKS = arrays({f"pack{seed}": pack(seed) for seed in range(4)})


def without(part, **changes):
    """The default method with some of its rules changed."""
    return PoseMethod(rules=replace(Rules(), **{part: replace(getattr(Rules(), part), **changes)}))


def on_and_off(changed, objects, image, **options):
    """The best match by the defaults, and by the changed method."""
    galleries = (Gallery.enroll(objects, method, **options) for method in (PoseMethod(), changed))
    return [gallery.matches(np.asarray(image))[0] for gallery in galleries]


def gain_in_coverage(changed, objects, images, **options):
    """The median, over the images, of the coverage by the defaults against that by the changed method."""
    galleries = [Gallery.enroll(objects, method, **options) for method in (PoseMethod(), changed)]
    default, other = ([gallery.recognize(image).coverage for image in images] for gallery in galleries)
    return np.median(np.divide(default, other))


def test_rail_capture_cuts_the_links_that_miss():
    captured, frozen = on_and_off(without("binding", peak=0), PACKS, on(clutter(0), pack(0), scale=0.6), whole=True)

    def weight_astray(match):
        astray = total = 0
        for index in np.flatnonzero(match.bound.views == match.views[0]):
            pairs, _ = match.bound.of(index)
            x, y, w = np.append(match.bound.poses[index], 1).reshape(3, 3) @ [pairs.u, pairs.v, 1 + 0 * pairs.u]
            astray += pairs.weights @ (np.hypot(x / w - pairs.x, y / w - pairs.y) > 15)
            total += pairs.weights.sum()
        return astray / total

    assert weight_astray(captured) < 0.8 * weight_astray(frozen)


def test_a_colour_cast_is_taken_out():
    tinted = (np.asarray(on(room(0), pack(0))) * [1, 0.75, 0.45]).astype(np.uint8)
    removed, kept = on_and_off(without("colouring", cast_share=0), PACKS, tinted, whole=True)
    assert removed.verdict.winner.cues.colour_agreement > kept.verdict.winner.cues.colour_agreement + np.log(1.25)
    assert removed.recognition.coverage > 1.05 * kept.recognition.coverage


def test_refitting_keeps_what_hides_a_part_out_of_the_colours():
    image = on(on(room(0), pack(0)), Image.new("RGB", (210, 100), "lime"), (320, 160))
    robust, plain = on_and_off(without("colouring", rounds=1), PACKS, image, whole=True)
    assert robust.verdict.winner.cues.colour_pattern > 0.85 > 0.7 > plain.verdict.winner.cues.colour_pattern


def test_the_pattern_of_colours_tells_equal_shapes_apart():
    def tinted(strength):
        grey = np.asarray(pack(0).convert("L"))[..., None] * 0.7 + 30
        waves = np.sin(np.indices((260, 200)).sum(axis=0) / 25)[..., None]
        return (grey * (1 + strength * waves * [1, -0.5, 0])).astype(np.uint8)

    objects = {"one": tinted(0.06), "other": tinted(-0.06)}
    blind = without("weighing", colour_pattern=0, colour_agreement=0)
    seeing, blind = on_and_off(blind, objects, on(room(0), Image.fromarray(objects["other"]), degrees=20), whole=True)
    assert (seeing.recognition.label, blind.recognition.label) == ("other", None)


@pytest.mark.parametrize(
    ("off", "corners"),
    [
        ({"shear_cost": 1e6}, [(230, 110), (400, 110), (440, 370), (270, 370)]),
        ({"perspective_cost": 1e6}, [(250, 120), (390, 120), (430, 360), (210, 360)]),
    ],
)
def test_the_pose_bends(off, corners):
    free, stiff = on_and_off(without("verification", **off), PACKS, warped(room(0), pack(0), corners), whole=True)

    def miss(match):
        winner = match.verdict.winner
        own = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * winner.extent + CORNER
        return np.abs(match.search.graph.view.in_photograph(winner.pose.carried(own)) + 0.5 - corners).max()

    assert miss(free) < 5 < 8 < miss(stiff)


def test_refitting_finds_more_of_a_steep_view():
    corners = [(270, 130), (370, 130), (440, 350), (200, 350)]
    images = [warped(room(seed), pack(seed % 4), corners) for seed in range(9)]
    assert gain_in_coverage(without("verification", refits=0), PACKS, images, whole=True) > 1.05


def test_what_an_earlier_find_hides_is_excused():
    image = np.asarray(on(on(room(0), pack(0), (260, 240)), pack(1), (370, 240), scale=1.2))
    excused, blamed = (
        {each.best: each.coverage for each in Gallery.enroll(PACKS, method, whole=True).recognize_all(image)}
        for method in (PoseMethod(), without("verification", most_hidden=0))
    )
    assert excused["pack0"] > 1.25 * blamed["pack0"]


def test_a_cut_out_is_also_seen_on_the_other_backdrop():
    toys = arrays({seed: on("black", cut_out(seed)) for seed in range(4)})
    both, one = on_and_off(PoseMethod(levels=Levels(other_backdrop=1)), toys, on("white", cut_out(2), degrees=40))
    assert both.recognition.coverage > 1.5 * one.recognition.coverage


def test_copies_of_a_node_do_not_crowd_out_its_reference():
    frames = {"pack": [np.asarray(pack(0))] * 20} | {"other": PACKS["pack1"]}
    dropped, kept = on_and_off(without("linking", copies=99), frames, on(room(0), pack(0), degrees=10), whole=True)
    assert dropped.verdict.winner.activity > kept.verdict.winner.activity + 3


def test_evenness_tells_a_view_that_is_found_all_over_from_one_found_in_a_part():
    own = np.asarray(pack(0))
    halves = np.vstack([own[:130], np.asarray(pack(1))[130:]])
    whole, half = (
        Gallery.enroll({"pack": each}, whole=True).matches(np.asarray(on(room(0), pack(0))))[0]
        for each in (own, halves)
    )
    assert whole.verdict.winner.cues.evenness > 0.86 > 0.8 > half.verdict.winner.cues.evenness


def recoloured(image, turns):
    """With the same brightness, and every hue turned by this share of the circle."""
    brightness, blue, red = np.moveaxis(np.asarray(image.convert("YCbCr"), float), 2, 0)
    chroma = (blue - 128 + 1j * (red - 128)) * np.exp(2j * np.pi * turns) * 0.6
    planes = np.dstack([brightness, chroma.real + 128, chroma.imag + 128]).astype(np.uint8)
    return Image.frombytes("YCbCr", image.size, planes.tobytes()).convert("RGB")


def test_links_prefer_their_own_colour():
    objects = arrays({number: recoloured(pack(0), number / 24) for number in range(24)})
    image = on(room(0), recoloured(pack(0), 0), degrees=15)
    matches = on_and_off(without("linking", colour_weight=0), objects, image, whole=True)
    seeing, blind = (each.bound.weights[each.bound.views == 0].max(initial=0) for each in matches)
    assert seeing > 1.5 * blind


@pytest.mark.parametrize(
    ("off", "measure"),
    [
        (without("verification", colour_weight=0), lambda match: np.exp(match.verdict.winner.cues.evidence)),
        (without("verification", other_colour=1e6), lambda match: match.recognition.coverage),
        (without("naming", colours=0), lambda match: match.verdict.score / (1 - match.verdict.score)),
    ],
    ids=["evidence", "coverage", "odds"],
)
def test_other_colours_speak_against_a_view(off, measure):
    objects = arrays({"pack": recoloured(pack(0), 0)})
    model = Gallery.enroll(objects, whole=True).model
    scene = gtvq.frame(np.asarray(on(room(0), recoloured(pack(0), 0.25))), False)
    graph = sgmaker.pose_graph(gtvq.pyramid_of(scene, False))
    seeing, blind = (PoseMatcher(model, rules=rules).match(graph)[0] for rules in (Rules(), off.rules))
    assert measure(seeing) < 0.7 * measure(blind)


def test_glare_on_vivid_colours_is_forgiven():
    vivid = ImageEnhance.Color(pack(0)).enhance(3)
    image = on(room(0), Image.blend(vivid, Image.new("RGB", vivid.size, "white"), 0.25))
    matches = on_and_off(without("colouring", vivid=1e9), arrays({"pack": vivid}), image, whole=True)
    forgiving, strict = (np.exp(match.verdict.winner.cues.colour_agreement) for match in matches)
    assert forgiving > 1.15 * strict


def test_the_outline_counts_less_because_clutter_spoils_it():
    toys = arrays({seed: cut_out(seed) for seed in range(4)})
    images = [on(clutter(seed), cut_out(seed % 4), scale=1.3) for seed in range(7)]
    assert gain_in_coverage(without("verification", outline_worth=1), toys, images) > 1.2


def test_an_object_elsewhere_is_no_rival():
    image = np.asarray(on(on(room(0), pack(0), (190, 240)), pack(1), (450, 240)))
    graph = sgmaker.pose_graph(gtvq.pyramid_of(gtvq.frame(image, False), False))
    model = Gallery.enroll(PACKS, whole=True).model
    apart, rivals = (
        PoseMatcher(model, rules=method.rules).match(graph)[0]
        for method in (PoseMethod(), without("naming", elsewhere=100))
    )
    assert apart.verdict.signs.lead > rivals.verdict.signs.lead + 1


def test_a_closer_look_names_what_the_first_only_suspects():
    image = on(clutter(2, (900, 700)), pack(0), degrees=20, scale=0.5)
    closer, once = on_and_off(PoseMethod(looks=Looks(sure=0)), PACKS, image, whole=True)
    assert closer.recognition.coverage > 1.25 * once.recognition.coverage


def test_a_redrawn_design_takes_nothing_from_an_exact_match():
    rows, cols = np.indices((260, 200))
    moved = rows + 5 * np.sin(cols / 20), cols + 5 * np.sin(rows / 20)
    planes = np.asarray(pack(0)).transpose(2, 0, 1)
    redrawn = np.dstack([ndimage.map_coordinates(plane, moved, order=1, mode="nearest") for plane in planes])
    objects, image = PACKS | {"redrawn": [redrawn]}, on(room(0), pack(0), degrees=10)
    refuted, rivalled = on_and_off(without("twins", exact_from=2), objects, image, whole=True)
    assert refuted.recognition.label == "pack0"
    assert 1 - refuted.recognition.score < 0.2 * (1 - rivalled.recognition.score)


def test_every_twin_is_tried_at_the_leaders_pose():
    def card(number):
        design = on(Image.new("RGB", (440, 360), "navy"), clutter(4, (400, 266)), (220, 153))
        ImageDraw.Draw(design).text((220, 322), f"Blend No. {number}", "white", anchor="mm", font_size=50)
        return design

    cards = {str(number): card(number) for number in range(10, 30)}
    shown = [np.asarray(on(clutter(1, (700, 600)), each, degrees=20)) for each in cards.values()]
    galleries = (
        Gallery.enroll(arrays(cards), method, whole=True) for method in (PoseMethod(), without("twins", most_tried=0))
    )
    tried, untried = ([gallery.matches(each)[0] for each in shown] for gallery in galleries)
    assert [match.recognition.label for match in tried] == list(cards)
    with_trying, without_trying = (np.mean([len(match.verdict.shares) for match in each]) for each in (tried, untried))
    assert with_trying > 18
    assert without_trying < 10


def test_rendered_toys_in_clutter_keep_their_accuracy():
    gallery = Gallery.enroll(arrays({seed: [cut_out(seed, turn) for turn in (0, 90)] for seed in range(16)}))
    rng = np.random.default_rng(0)
    answers = [
        gallery.recognize(np.asarray(on(clutter(number, (320, 320)), cut_out(number % 20, turn), None, *pose)))
        for number, turn in enumerate([10] * 20 + [80] * 20)
        for pose in [(rng.uniform(0, 360), rng.uniform(0.8, 1.4))]
    ]
    known = [(str(number % 20), each) for number, each in enumerate(answers) if number % 20 < 16]
    assert np.mean([each.best == name for name, each in known]) >= 0.93
    assert np.mean([each.label == name for name, each in known]) >= 0.75
    assert [each.label for number, each in enumerate(answers) if number % 20 >= 16] == [None] * 8


def test_a_spot_that_has_not_changed_is_not_judged_again(monkeypatch):
    shelf = on(clutter(2, (900, 400)), pack(0), (150, 200), scale=0.8)
    shelf = on(shelf, pack(1), (450, 200), scale=0.8)
    shelf = on(shelf, pack(2).crop((0, 0, 200, 40)), (750, 200), scale=0.8)  # found, but never clearly
    verdicts, verdict = [], Judge.verdict
    monkeypatch.setattr(Judge, "verdict", lambda judge: verdicts.append(judge) or verdict(judge))

    def labels_and_verdicts(method):
        verdicts.clear()
        found = Gallery.enroll(PACKS, method, whole=True).recognize_all(shelf)
        return sorted(each.label for each in found), len(verdicts)

    (labels, fewer), (same, more) = map(labels_and_verdicts, (PoseMethod(), without("scenes", unchanged=0)))
    assert labels == same == ["pack0", "pack1"]
    assert fewer < more
