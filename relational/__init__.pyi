from .alignment import compare as compare
from .classification import Examples as Examples
from .invariants import features as features
from .parameters import Comparison as Comparison
from .parameters import Preparation as Preparation
from .preparation import prepare as prepare
