from .indexing import train_index as train_index
from .parameters import Indexing as Indexing
from .parameters import Learning as Learning
from .training import train as train
