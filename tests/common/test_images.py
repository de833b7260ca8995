import io
import os
import zlib

import imagecodecs
import numpy as np
import pillow_heif
import pytest
import tifffile
from PIL import Image, ImageOps, PngImagePlugin

from common.errors import DylinkError
from common.files import images
from common.files.discovery import discover
from common.files.reading import frames_of, open_image, read_image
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


def _encoded(format, **options):
    PHOTO.save(buffer := io.BytesIO(), format, **options)
    return buffer.getvalue()


def _long_history(path):
    notes = PngImagePlugin.PngInfo()
    notes.add_itxt("XML:com.adobe.xmp", "<li>an edit</li>" * 100_000, zip=True)
    PHOTO.save(path, pnginfo=notes, icc_profile=bytes(3_000_000))


def _thumbnail_first(path):
    with tifffile.TiffWriter(path) as tiff:
        tiff.write(GREY[::8, ::8], subfiletype=1, subifds=1)
        tiff.write(GREY)


def _subsampled(path):
    """Each 2x2 pixels as four of brightness and two of colour, which no writer here offers."""
    blocks = GREY.reshape(64, 2, 64, 2).swapaxes(1, 2).reshape(64, 64, 4)
    strip = np.pad(blocks, ((0, 0), (0, 0), (0, 2)), constant_values=128).tobytes()
    options = {"photometric": "ycbcr", "subsampling": (1, 1), "compression": "zlib", "rowsperstrip": 128}
    tifffile.imwrite(path, iter([zlib.compress(strip)]), shape=RGB.shape, dtype="u1", **options)
    with tifffile.TiffFile(path, mode="r+") as tiff:
        tiff.pages[0].tags["YCbCrSubSampling"].overwrite((2, 2))


FORMS = {
    "no-end.jpg": lambda path: path.write_bytes(_encoded("JPEG", quality=95)[:-2]),
    "no-end-progressive.jpg": lambda path: path.write_bytes(_encoded("JPEG", quality=95, progressive=True)[:-2]),
    "with-film.jpg": lambda path: path.write_bytes(_encoded("JPEG", quality=95) + b"ftypmp42\xff\xda" * 9),
    **{
        f"odd-exif.{kind}": lambda path: PHOTO.save(path, quality=95, exif=b"Exif\0\0not a TIFF header")
        for kind in ("jpg", "png", "webp")
    },
    "history.png": _long_history,
    "png.heic": lambda path: PHOTO.save(path, "PNG"),
    "phone.heic": lambda path: pillow_heif.from_pillow(PHOTO).save(path, quality=95),
    "a.avif": lambda path: PHOTO.save(path, quality=95),
    "thumbnail-after.tif": lambda path: PHOTO.save(path, save_all=True, append_images=[PHOTO.resize((24, 24))]),
    "thumbnail-first.tif": _thumbnail_first,
    "subsampled.tif": _subsampled,
    "planar-ycbcr.tif": lambda path: tifffile.imwrite(
        path, np.array([GREY, 0 * GREY + 128, 0 * GREY + 128]), photometric="ycbcr", planarconfig="separate"
    ),
    "jpeg.tif": lambda path: tifffile.imwrite(path, RGB, compression="jpeg"),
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
    with path.open("rb") as file:  # given a path, Pillow 11.3 maps a sideways TIFF with the wrong shape
        expected = np.asarray(ImageOps.exif_transpose(Image.open(file)).convert("L"))
    np.testing.assert_allclose(255 * images.grey(read_image(path)), expected, atol=1)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("compression", ["group4", "group3"])
def test_a_fax_is_read_whole_and_upright(orientation, compression, tmp_path):
    page = np.random.default_rng(0).random((300, 1728)) > np.linspace(0, 1, 300)[:, None] ** 8
    Image.fromarray(page).save(tmp_path / "a.tif", compression=compression, tiffinfo={0x0112: orientation})
    np.testing.assert_array_equal(read_image(tmp_path / "a.tif")[..., 0] > 0, images.upright(page, orientation))


def test_deep_white_stays_white_and_premultiplied_alpha_is_divided_out(tmp_path):
    (tmp_path / "a.jp2").write_bytes(imagecodecs.jpeg2k_encode((255 - RGB) * np.uint16(257)))
    np.testing.assert_allclose(255 * read_image(tmp_path / "a.jp2"), 255 - RGB, atol=0.01)
    tifffile.imwrite(tmp_path / "a.tif", np.full((4, 4, 4), (100, 50, 0, 128), np.uint8), extrasamples=["assocalpha"])
    np.testing.assert_allclose(255 * read_image(tmp_path / "a.tif")[0, 0], (199, 100, 0, 128), atol=1)


def test_a_jpeg_is_decoded_no_larger_than_is_asked(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("L", (16_320, 12_240), 90).save(tmp_path / "a.jpg", exif=exif)
    source = open_image(tmp_path / "a.jpg")
    assert (source.shape, source.pixels(0.1).shape) == ((16_320, 12_240), (2040, 1530, 1))


@pytest.mark.parametrize(
    "mode", ["1", "L", "LA", "La", "P", "PA", "RGB", "RGBA", "RGBa", "RGBX", "CMYK", "YCbCr", "HSV", "I", "F"]
)
def test_a_pillow_image_of_any_mode_is_read(mode):
    colours = Image.fromarray(np.dstack([GREY, GREY // 2, GREY // 3]))
    plain = (
        colours.convert("L").convert(mode[0] + "A")
        if mode == "La"
        else colours.convert("RGBA" if mode == "RGBa" else "RGB")
    )
    image = colours.quantize().convert(mode) if mode[0] == "P" else plain.convert(mode, dither=Image.Dither.NONE)
    least = 0.4 if mode == "1" else 0.995
    assert np.corrcoef(images.grey(read_image(image)).ravel(), GREY.ravel())[0, 1] > least


def test_a_files_bytes_are_read():
    np.testing.assert_array_equal(read_image(_encoded("PNG"))[..., 0], GREY)
    with pytest.raises(DylinkError, match="not an image"):
        read_image(b"<html>")


@pytest.mark.parametrize("suffix", [".gif", ".png", ".webp", ".tif"])
def test_frames_have_numbers_and_times(suffix, tmp_path):
    turned = [PHOTO.rotate(90), PHOTO.rotate(180)]
    PHOTO.save(
        path := tmp_path / f"a{suffix}", save_all=True, append_images=turned, duration=[100, 300, 50], lossless=True
    )
    frames = list(frames_of(path))
    assert [each.frame for each in frames] == [0, 1, 2]
    assert [each.time for each in frames] == ([None] * 3 if suffix == ".tif" else [0, 0.1, 0.4])
    np.testing.assert_allclose(255 * images.grey(frames[2].pixels()), GREY[::-1, ::-1], atol=1)
    with pytest.raises(DylinkError, match="several pages"):
        read_image(path)


BROKEN = {
    "empty.png": (lambda path: path.touch(), "empty"),
    "page.jpg": (lambda path: path.write_text("<html>404</html>"), "not an image"),
    "cut.png": (lambda path: (PHOTO.save(path), os.truncate(path, 900)), "cut short"),
    "phone.heic": (lambda path: path.write_bytes(b"\0\0\0\x18ftypheic" + bytes(40)), "not an image"),
    "camera.nef": (lambda path: PHOTO.save(path, "TIFF"), "camera raw"),
    "cut.jpg": (lambda path: path.write_bytes(_encoded("JPEG")[:-60]), "cut short"),
    "cut-progressive.jpg": (lambda path: path.write_bytes(_encoded("JPEG", progressive=True)[:-60]), "cut short"),
    "nan.tif": (lambda path: tifffile.imwrite(path, np.where(GREY > 99, np.nan, 0.5)), "NaN"),
    "huge.png": (lambda path: Image.new("1", (17_000, 17_000)).save(path), "limit"),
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
