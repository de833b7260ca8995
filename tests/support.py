"""Running the installed programs as a user does."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image

from experiments.toys import scenes

TOYS = ("boat", "car", "elephant", "shoe")
BIN = Path(sys.executable).parent
ROOT = Path(__file__).parents[1]


def words(program, *arguments):
    return [str(BIN / program), *map(str, arguments)]


def run(program, *arguments, status=0, before=(), **options):
    done = subprocess.run(
        [*before, *words(program, *arguments)], capture_output=True, text=True, timeout=300, **options
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == status, done.stderr
    return done


def rows(program, *arguments, **options):
    return [json.loads(line) for line in run(program, *arguments, "--format", "jsonl", **options).stdout.splitlines()]


def refusal(program, *arguments, status=1, **options):
    """The one line that a refused call prints."""
    (line,) = run(program, *arguments, "--quiet", status=status, **options).stderr.splitlines()
    return line


def toy(name):
    return scenes.models()[name].picture()


def scene(*placed, size=(420, 300), backdrop=0):
    """Toys at (name, x, y, degrees, scale), each over those before it."""
    canvas = Image.new("L", size, backdrop) if isinstance(backdrop, int) else Image.fromarray(backdrop)
    for name, x, y, degrees, scale in placed:
        picture = Image.fromarray(toy(name)).resize((round(128 * scale),) * 2, Image.Resampling.BICUBIC)
        picture = picture.rotate(degrees, Image.Resampling.BICUBIC, expand=True)
        mask = picture.point(lambda value: 255 * (value > 8))
        canvas.paste(picture, (x - picture.width // 2, y - picture.height // 2), mask)
    return np.asarray(canvas)


def texture(rows, cols, seed=0):
    coarse = np.random.default_rng(seed).integers(256, size=(rows // 9, cols // 9), dtype=np.uint8)
    return np.asarray(Image.fromarray(coarse).resize((cols, rows), Image.Resampling.BICUBIC))
