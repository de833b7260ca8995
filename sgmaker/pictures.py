"""What `sgmaker show` draws."""

from common.shell.show import Drawings
from sgmaker.classic import pictures as classic
from sgmaker.classic.parameters import Sampling
from sgmaker.pose import pictures as pose


def drawings(sampling: Sampling) -> Drawings:
    return {**classic.drawings(sampling), **pose.DRAWINGS}
