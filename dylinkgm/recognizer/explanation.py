"""The picture of why, as a still or as a film."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from common.drawing import figures
from common.files.reading import Source
from common.files.writing import write_image
from common.views import Views
from dylinkgm.matchers import Account, Match
from dylinkgm.recognizer.method import AnyMethod
from dylinkgm.results import Recognition
from dylinkgm.sheet import Sheet

FILM_MILLISECONDS = 4000  # that a film lasts, unless it has so many steps that they would flicker
SHORTEST_STEP = 220


@dataclass(frozen=True)
class Explanation:
    """Of the first of the `finds`. The others are outlined."""

    method: AnyMethod
    views: Views
    source: Source
    finds: list[Match]
    accounts: list[Account]

    @property
    def answers(self) -> list[Recognition]:
        return [each.recognition for each in self.finds] or [Recognition()]

    def frames(self, every_step: bool) -> list[Image.Image]:
        with figures.styled():
            shown = [self.views[index] for first in self.finds[:1] for index in first.views]
            sheet = Sheet(self.source, shown, self.answers, self.accounts, self.method.masks_views)
            frames = []
            for caption in self.method.steps(sheet, self.finds[0]) if self.finds else [""]:
                sheet.caption.set_text(caption)
                frames += [figures.rendered(sheet.figure)] if every_step else []
            return frames or [figures.rendered(sheet.figure)]

    def save(self, path: Path) -> None:
        is_film = path.suffix.lower() == ".gif"
        frames = self.frames(is_film)
        if is_film:
            figures.save_film(frames, max(FILM_MILLISECONDS // len(frames), SHORTEST_STEP), path)
        else:
            write_image(np.asarray(frames[0]), path)
