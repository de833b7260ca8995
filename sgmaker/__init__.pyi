from .constellations import pose_graph as pose_graph
from .parameters import Nodes as Nodes
from .parameters import Sampling as Sampling
from .sparse import graph_of as graph_of
