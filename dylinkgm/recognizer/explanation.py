"""The picture of why, as a still or as a film."""

from pathlib import Path

from common.drawing import figures
from common.files.images import Pixels
from common.views import Views
from dylinkgm.matchers import Match
from dylinkgm.recognizer.method import AnyMethod
from dylinkgm.results import Recognition
from dylinkgm.sheet import Sheet

FILM_MILLISECONDS = 4000  # that a film lasts, unless it has so many steps that they would flicker
SHORTEST_STEP = 220


def explain(method: AnyMethod, views: Views, pixels: Pixels, match: Match | None, path: Path) -> None:
    with figures.styled():
        shown = [views[index] for index in (match.views if match else ())]
        sheet = Sheet(pixels, shown, match.recognition if match else Recognition(), method.masks_views)
        frames = []
        for caption in method.steps(sheet, match) if match else [""]:
            sheet.caption.set_text(caption)
            frames += [figures.rendered(sheet.figure)] if path.suffix.lower() == ".gif" else []
        if frames:
            figures.save_film(frames, max(FILM_MILLISECONDS // len(frames), SHORTEST_STEP), path)
        else:
            figures.save(sheet.figure, path)
