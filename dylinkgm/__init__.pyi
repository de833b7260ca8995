from .classic.matcher import ClassicMatcher as ClassicMatcher
from .classic.parameters import Matching as Matching
from .pose.matcher import PoseMatcher as PoseMatcher
from .recognizer.gallery import Batch as Batch
from .recognizer.gallery import DylinkError as DylinkError
from .recognizer.gallery import Gallery as Gallery
from .recognizer.pose import PoseMethod as PoseMethod
from .results import Recognition as Recognition
