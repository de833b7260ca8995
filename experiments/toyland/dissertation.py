"""What the dissertation reports. Nothing here is measured."""

from experiments.toys.scenes import Shot

FAILED = {"scale-50": "failed", "rotation-17": "failed; second"}
HEAD_ON, SIDE_ON = 25, 60  # the aspects up to which and from which it names each biplane
MIXING = {  # table 5.2
    "boat": 0.13,
    "biplane-0": 0.07,
    "biplane-90": 0.03,
    "car": 0.10,
    "helicopter": 0.09,
    "elephant": 0.12,
    "football": 0.08,
    "phone": 0.04,
    "shoe": 0.10,
}
MEAN_MIXING = 0.09  # as that table prints it
CONVERGENCE = {"Undistorted": (18, 5), "Distorted": (22, 15), "Full sharing": (70, 48)}  # table 6.1
FIRST_ERROR = 0.32  # the caption of figure 5.26: the quantisation error before learning


def truth_of(shot: Shot) -> str | None:
    """The model that should answer. None for the aspects at which the dissertation found no steady answer."""
    if shot.folder != "aspect":
        return shot.model or shot.name
    if shot.camera.azimuth <= HEAD_ON:
        return "biplane-0"
    return "biplane-90" if shot.camera.azimuth >= SIDE_ON else None
