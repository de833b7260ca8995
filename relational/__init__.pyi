from .classification import Examples as Examples
from .invariants import features as features
from .parameters import Comparison as Comparison
from .parameters import Preparation as Preparation
from .preparation import prepare as prepare
from .relations import compare as compare
