"""Every command from a cold shell."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks import suite
from benchmarks.stages import photograph
from benchmarks.timing import Row, command
from common.files import images

# Capitals are files. A word after # tells apart two calls of one command.
SCRIPT = """
gtvq decompose IMAGE -o BLOCK
gtvq select BLOCK -o JETS
avq train JETS -o MAP
avq map JETS --map MAP
gtvq quantize BLOCK --map MAP -o FEATURES
sgmaker input FEATURES -o GRAPH
sgmaker model FEATURES -o MODEL
sgmaker describe MODEL
dylinkgm match MODEL GRAPH --trace TRACE
dylinkgm mixing MODEL
gtvq pyramid IMAGE --views -o VIEW # view
gtvq pyramid IMAGE -o PYRAMID # scene
sgmaker input VIEW -o NODES # view
sgmaker input PYRAMID -o SCENE # scene
avq train NODES -o INDEX # pose
sgmaker model NODES --map INDEX -o POSE # pose
dylinkgm match POSE SCENE # pose
dylinkgm enroll IMAGE -o GALLERY
dylinkgm enroll IMAGE -o GALLERY --add --name twin # adding
dylinkgm remove GALLERY twin
dylinkgm recognize GALLERY IMAGE
dylinkgm recognize GALLERY IMAGE --all --format coco # --all as COCO
dylinkgm recognize GALLERY IMAGE --draw FOLDER --crops FOLDER # drawn and cropped
dylinkgm evaluate GALLERY IMAGE --report PAGE
dylinkgm explain GALLERY IMAGE -o PICTURE
relational features IMAGE -o GAMMA
relational compare IMAGE IMAGE
relational classify IMAGE IMAGE
relational symmetry IMAGE
gtvq show BLOCK -o PICTURE # block
gtvq show FEATURES -o PICTURE # features
avq show MAP -o PICTURE
sgmaker show GRAPH -o PICTURE
dylinkgm show TRACE -o PICTURE
relational show GAMMA -o PICTURE
gtvq info BLOCK
avq info MAP
sgmaker info MODEL
dylinkgm info GALLERY
relational info GAMMA
dylinkgm --help
"""


def every_command(folder: Path, scratch: Path) -> Iterator[Row]:
    """Seconds and peak megabytes on one thread, for an image of 128x128 and one of 12 megapixels."""
    large, small = scratch / "large.jpg", suite.images_of(folder, "gallery")[0]
    Image.fromarray(images.as_bytes(photograph(3000, 4000))).save(large)
    table: dict[str, Row] = {}
    for size, image in (("warm-up", small), ("128x128", small), ("12 MP", large)):
        shutil.rmtree(out := scratch / "commands", ignore_errors=True)
        files = {"IMAGE": image, "PICTURE": out / "picture.png", "PAGE": out / "page.html", "FOLDER": out / "drawn"}
        for line in SCRIPT.strip().splitlines():
            call, _, remark = line.partition(" # ")
            program, verb, *words = call.split()
            arguments = [files.get(word, out / f"{word}.h5") if word.isupper() else word for word in words]
            spent, peak = command(program, verb, *arguments, *["-j", "1"] * bool(words))
            row = table.setdefault(line, {"command": f"{program} {verb}" + f", {remark}" * bool(remark)})
            row |= {} if size == "warm-up" else {f"{size} s": round(spent, 2), f"{size} MB": round(peak)}
    shutil.rmtree(out)
    yield from table.values()


def first_runs(folder: Path, scratch: Path) -> Iterator[Row]:
    """With nothing compiled yet, and again."""
    shutil.rmtree(cache := scratch / "cache", ignore_errors=True)
    file, probe = scratch / "first.h5", suite.images_of(folder)[0]
    for arguments in (("enroll", folder / "gallery", "-o", file, "--force"), ("recognize", file, probe)):
        first, *later = (command("dylinkgm", *arguments, "-j", 1, NUMBA_CACHE_DIR=str(cache))[0] for _ in range(4))
        yield {
            "command": f"dylinkgm {arguments[0]}",
            "first s": round(first, 1),
            "later s": round(float(np.median(later)), 2),
        }
