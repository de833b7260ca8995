"""Rendered toys that stand in for the lost Toyland photographs."""

from experiments.toys.camera import Camera, Light
from experiments.toys.meshes import Mesh
from experiments.toys.models import TOYS
from experiments.toys.random_toys import random_toy
from experiments.toys.renderer import render, render_with_alpha

__all__ = ["TOYS", "Camera", "Light", "Mesh", "random_toy", "render", "render_with_alpha"]
