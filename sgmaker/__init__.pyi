from .classic.fusion import fused_graph as fused_graph
from .classic.fusion import joint_map as joint_map
from .classic.parameters import Fusion as Fusion
from .classic.parameters import Sampling as Sampling
from .classic.sparse import graph_of as graph_of
from .pose.graphs import pose_graph as pose_graph
from .pose.parameters import Nodes as Nodes
