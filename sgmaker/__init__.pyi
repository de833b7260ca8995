from .classic.parameters import Sampling as Sampling
from .classic.sparse import graph_of as graph_of
from .pose.graphs import pose_graph as pose_graph
from .pose.parameters import Nodes as Nodes
