from .classic.growth import grow as grow
from .classic.parameters import Growth as Growth
from .classic.training import train as train
from .parameters import Learning as Learning
from .pose.indexing import train_index as train_index
from .pose.parameters import Indexing as Indexing
