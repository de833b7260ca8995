"""What `gtvq show` draws."""

from common.shell.show import Drawings
from gtvq.classic import pictures as classic
from gtvq.pose import pictures as pose


def drawings(at: tuple[int, int] | None = None) -> Drawings:
    """`at` is the pixel whose jet is drawn."""
    return {**classic.drawings(at), **pose.DRAWINGS}
