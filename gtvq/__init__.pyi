from .framing import frame as frame
from .levels import pyramid_of as pyramid_of
from .morlet import decompose as decompose
from .parameters import Filters as Filters
from .parameters import Quantisation as Quantisation
from .parameters import Selection as Selection
from .quantisation import quantize as quantize
from .selection import select as select
