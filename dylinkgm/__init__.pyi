from .classic.matcher import ClassicMatcher as ClassicMatcher
from .parameters import Matching as Matching
from .pose.matcher import PoseMatcher as PoseMatcher
from .recognizer.gallery import Gallery as Gallery
from .recognizer.pose import PoseMethod as PoseMethod
from .results import Recognition as Recognition
