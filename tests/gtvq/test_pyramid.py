import math

import numpy as np
import pytest
from scipy import ndimage

import gtvq
from common.files import images
from common.pose.pyramid import DIRECTIONS, MARGIN
from sgmaker.pose.pools import pools_of
from tests.drawn import pack
from tests.support import scene, texture


def test_the_first_level_is_the_rectified_tuned_and_pooled_odd_response():
    view = gtvq.frame(images.read_image(texture(108, 108)), False)
    grey = view.picture[..., 0] / view.picture.max()
    y, x = np.mgrid[-3:4, -3:4]
    k = 2 * math.pi / gtvq.Levels.wavelength
    responses = np.dstack(
        [
            ndimage.correlate(
                grey,
                np.exp(-(x * x + y * y) * k * k / (2 * gtvq.Levels.sigma**2))
                * np.sin(k * (x * math.cos(angle) + y * math.sin(angle))),
                mode="nearest",
            )
            for angle in np.arange(DIRECTIONS) * 2 * math.pi / DIRECTIONS
        ]
    )
    expected = np.maximum(responses - responses.max(axis=2, keepdims=True) / 4, 0)
    pyramid = gtvq.pyramid_of(view, False)
    for axis in (0, 1):
        expected = ndimage.correlate1d(expected, np.array([1, 3, 3, 1]) / 8, axis, mode="nearest")
    expected = expected[1::2, 1::2]
    for pool in (pyramid.fields[0], *pools_of(pyramid)[0]):
        np.testing.assert_allclose(pool[: pyramid.starts[1], :DIRECTIONS].reshape(expected.shape), expected, atol=1e-4)
        for axis in (0, 1):
            expected = ndimage.correlate1d(expected, np.array([1, 4, 6, 4, 1]) / 16, axis, mode="nearest")


@pytest.mark.parametrize("backdrop", [0, 255, "shaded"])
def test_a_view_is_cropped_to_its_object_on_any_plain_backdrop(backdrop):
    photo = np.tile(np.linspace(200, 240, 1500), (1000, 1)) if backdrop == "shaded" else np.full((1000, 1500), backdrop)
    photo[300:600, 900:1200] = 120
    photo[50, 50] = 100  # a speck
    view = gtvq.frame(images.read_image(photo.astype(np.uint8)), True)
    corners = view.in_photograph(np.array([[MARGIN, MARGIN], np.array(view.picture.shape[1::-1]) - MARGIN]) - 0.5)
    np.testing.assert_allclose(corners, [[900, 300], [1200, 600]], atol=8)
    assert view.picture.shape[2] == 2
    assert view.picture[50, 50, 1] == 255


def test_a_photograph_that_fills_the_frame_is_all_object():
    assert gtvq.frame(np.asarray(pack(0)), True).picture.shape[2] == 3


def test_a_scene_is_scaled_to_the_limit():
    picture = gtvq.frame(images.read_image(scene(backdrop=texture(1800, 2700))), False).picture
    assert math.prod(side - 2 * MARGIN for side in picture.shape[:2]) == pytest.approx(
        gtvq.Framing.scene_side**2, rel=0.01
    )
