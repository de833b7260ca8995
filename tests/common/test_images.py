import os

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

from common.errors import DylinkError
from common.files import images
from common.files.discovery import discover
from tests.support import rows, run, toy

GREY = toy("car")
PHOTO = Image.fromarray(GREY)
RGB = np.dstack([GREY] * 3)


def _palette(path):
    order = np.random.default_rng(0).permutation(256).astype(np.uint8)
    shuffled = Image.fromarray(order[GREY])
    shuffled.putpalette(np.repeat(np.argsort(order), 3).astype(np.uint8).tobytes())
    shuffled.save(path)


def _noise_under_alpha(path):
    noise = np.random.default_rng(0).integers(256, size=GREY.shape, dtype=np.uint8)
    Image.fromarray(np.dstack([np.where(GREY > 4, GREY, noise), np.uint8(255) * (GREY > 4)])).save(path)


FORMS = {
    **dict.fromkeys(("a.bmp", "a.pgm", "a.gif", "A B.PNG", "naïve, 日本 =1+1.png", "a.jp2"), PHOTO.save),
    "a.webp": lambda path: PHOTO.save(path, lossless=True),
    "jpeg.png": lambda path: PHOTO.save(path, "JPEG", quality=95),
    "lzw.tif": lambda path: PHOTO.save(path, compression="tiff_lzw"),
    "cmyk.jpg": lambda path: PHOTO.convert("CMYK").save(path, quality=95),
    "cmyk.tif": lambda path: PHOTO.convert("CMYK").save(path),
    "opaque.png": lambda path: PHOTO.convert("RGBA").save(path),
    "palette.png": _palette,
    "palette.tif": _palette,
    "cut-out.png": _noise_under_alpha,
    "dark.png": lambda path: Image.fromarray(GREY // 8).save(path),
    "16.png": lambda path: Image.fromarray(GREY * np.uint16(257)).save(path),
    "dim-48.png": lambda path: path.write_bytes(imagecodecs.png_encode(RGB.astype(np.uint16))),
    "12.tif": lambda path: tifffile.imwrite(path, GREY * np.uint16(16)),
    "planar.tif": lambda path: tifffile.imwrite(
        path, np.moveaxis(RGB, 2, 0), photometric="rgb", planarconfig="separate"
    ),
    "inverted.tif": lambda path: tifffile.imwrite(path, 255 - GREY, photometric="miniswhite"),
    "signed.tif": lambda path: tifffile.imwrite(path, GREY.astype(np.int16) * 9 - 1000),
    **{
        f"{kind}.tif": lambda path, kind=kind: tifffile.imwrite(path, GREY.astype(kind))
        for kind in ("uint32", "int64", "float16", "float64", ">u2")
    },
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_object_and_pose(gallery, name, tmp_path):
    FORMS[name](tmp_path / name)
    answer, plain = gallery.recognize(tmp_path / name), gallery.recognize(GREY)
    assert answer.label == "car"
    assert (answer.x, answer.y, answer.angle, 30 * answer.scale) == pytest.approx(
        (plain.x, plain.y, plain.angle, 30 * plain.scale), abs=1
    )


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp"])
@pytest.mark.parametrize("orientation", range(9))
def test_every_exif_orientation_is_undone(orientation, suffix, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = orientation
    PHOTO.crop((0, 20, 128, 100)).save(path := tmp_path / f"a{suffix}", exif=exif)
    expected = np.asarray(ImageOps.exif_transpose(Image.open(path)).convert("L"))
    np.testing.assert_allclose(255 * images.grey(images.read_image(path)), expected, atol=1)


BROKEN = {
    "empty.png": (lambda path: path.touch(), "empty"),
    "page.jpg": (lambda path: path.write_text("<html>404</html>"), "not an image"),
    "cut.png": (lambda path: (PHOTO.save(path), os.truncate(path, 900)), "cut short"),
    "phone.heic": (lambda path: path.write_bytes(b"\0\0\0\x18ftypheic" + bytes(40)), "HEIC"),
    "nan.tif": (lambda path: tifffile.imwrite(path, np.where(GREY > 99, np.nan, 0.5)), "NaN"),
    "stack.tif": (lambda path: tifffile.imwrite(path, np.stack([GREY] * 3), photometric="minisblack"), "3 pages"),
    "film.gif": (lambda path: PHOTO.save(path, save_all=True, append_images=[PHOTO.rotate(9)]), "2 pages"),
    "huge.png": (lambda path: Image.new("1", (13_000, 13_000)).save(path), "limit"),
}


def test_a_batch_names_each_broken_file_and_goes_on(gallery_file, tmp_path):
    for name, (write, _) in BROKEN.items():
        write(tmp_path / name)
    for name in (".DS_Store", "._a.png", "Thumbs.db", "notes.txt"):
        (tmp_path / name).write_bytes(b"\0\5\26\7")
    PHOTO.save(tmp_path / "z.png")
    done = run("dylinkgm", "recognize", gallery_file, tmp_path, "-q", "--format", "csv", status=1)
    for line, name in zip(done.stderr.splitlines(), sorted(BROKEN), strict=True):
        assert BROKEN[name][1] in line.partition(name)[2]
    assert [line.split(",")[1] for line in done.stdout.splitlines()] == ["best", "car"]


def test_like_names_never_share_an_output(tmp_path):
    names = ["a.jpg", "a.png", "x/a.png", "y/a.png", os.fsdecode(b"y/\xff\n.png")]
    for name in names:
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        PHOTO.resize((16, 16)).save(tmp_path / "in" / name)
    run("gtvq", "decompose", tmp_path / "in", "-o", tmp_path / "out")
    assert [row["object"] for row in rows("gtvq", "info", tmp_path / "out")] == ["a", "a", "x", "y", "y"]


def test_a_link_back_up_the_tree_ends_and_an_empty_folder_is_named(tmp_path):
    (tmp_path / "loop").symlink_to(tmp_path)
    with pytest.raises(DylinkError, match="no images"):
        list(discover([tmp_path]))
