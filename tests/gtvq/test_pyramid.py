import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import gtvq
from common.files.reading import read_image
from common.pose.pyramid import MARGIN
from experiments.packs import pack
from gtvq.pose import responses
from gtvq.pose.figure import barrier_distances
from gtvq.pose.resampling import resized, shrunk
from tests.drawn import cut_out
from tests.reference import fields
from tests.support import scene, texture


@given(st.integers(14, 40), st.integers(14, 40), st.floats(0, 0.5))
def test_a_field_is_the_rectified_tuned_and_pooled_odd_response(rows, cols, tuning):
    picture, levels = np.random.default_rng(rows).random((rows, cols, 4), np.float32), gtvq.Levels(tuning=tuning)
    field = np.empty((rows // 2, cols // 2, 16), np.float32)
    responses.respond(picture, levels, responses.Scratch.up_to(rows, cols), field)
    np.testing.assert_allclose(field, fields.field(picture, levels), atol=1e-4)


@given(st.integers(2, 40), st.integers(2, 40))
def test_a_level_is_the_one_before_it_blurred_and_sampled(rows, cols):
    picture = np.random.default_rng(rows).random((rows + 2 * MARGIN, cols + 2 * MARGIN, 4), np.float32)
    shape = tuple(math.ceil(side / 2**0.5) + 2 * MARGIN for side in (rows, cols))
    np.testing.assert_allclose(shrunk(picture, shape, 0.6), fields.shrunk(picture, shape, 0.6), atol=0.02)


def test_a_cut_out_gets_the_field_that_it_would_have_on_white():
    view = gtvq.frame(np.asarray(cut_out(0)), True)
    alpha, colours = view.picture[..., 3:] / 255, view.picture[..., :3] / 255
    pyramid, other = gtvq.pyramid_of(view, True), 1 - colours[0, 0]
    expected = np.maximum(colours + (other - colours[0, 0]) * (1 - alpha), 0)
    expected = fields.field(np.dstack([expected / max(colours.max(), other.max()), alpha]), gtvq.Levels())
    np.testing.assert_allclose(pyramid.fields[1, : pyramid.starts[1]].reshape(expected.shape), expected, atol=1e-3)


@given(st.integers(3, 9), st.integers(3, 9))
def test_barrier_distances(rows, cols):
    colours = np.random.default_rng(rows).random((rows, cols, 3), np.float32)
    np.testing.assert_allclose(barrier_distances(colours), fields.barriers(colours), atol=1e-5)


@pytest.mark.parametrize("backdrop", [0, 255, "shaded"])
def test_a_view_is_cropped_to_its_object_on_any_plain_backdrop(backdrop):
    photo = np.tile(np.linspace(200, 240, 1500), (1000, 1)) if backdrop == "shaded" else np.full((1000, 1500), backdrop)
    photo[300:600, 900:1200] = 120
    photo[50, 50] = 100  # a speck
    view = gtvq.frame(read_image(photo.astype(np.uint8)), True)
    corners = view.in_photograph(np.array([[MARGIN, MARGIN], np.array(view.picture.shape[1::-1]) - MARGIN]) - 0.5)
    np.testing.assert_allclose(corners, [[900, 300], [1200, 600]], atol=8)
    assert view.picture.shape[2] == 2
    assert view.picture[50, 50, 1] == 255


def test_a_photograph_that_fills_the_frame_is_all_object():
    assert gtvq.frame(np.asarray(pack(0)), True).picture.shape[2] == 3


def test_a_scene_is_scaled_to_the_limit():
    picture = gtvq.frame(read_image(scene(backdrop=texture(1800, 2700))), False).picture
    assert math.prod(side - 2 * MARGIN for side in picture.shape[:2]) == pytest.approx(
        gtvq.Framing.scene_side**2, rel=0.01
    )


@given(st.integers(0, 2**16), st.sampled_from([1, 3]), st.tuples(*[st.integers(16, 150)] * 4))
def test_a_photograph_is_resized_as_pillow_does_it(seed, channels, sides):
    rows, cols, new_rows, new_cols = sides
    pixels = np.random.default_rng(seed).integers(256, size=(rows, cols, channels), dtype=np.uint8)
    continued = np.pad(pixels.astype(np.float32), ((30, 30), (30, 30), (0, 0)), mode="edge")
    box = 30, 30, 30 + cols, 30 + rows
    planes = [Image.fromarray(plane) for plane in np.moveaxis(continued, 2, 0)]
    expected = np.dstack([plane.resize((new_cols, new_rows), Image.Resampling.BICUBIC, box) for plane in planes])
    np.testing.assert_allclose(resized(pixels, new_rows, new_cols), expected.clip(0, 255), atol=0.51)
