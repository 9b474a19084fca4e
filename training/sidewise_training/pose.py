"""Two ways to tell a model where its camera is: in words, and through an adapter on the picture's features."""

import math
from typing import Literal

import torch
from torch import Tensor, nn

from .chat import Camera

PoseInput = Literal['none', 'text', 'adapter']

FARTHEST_M = 8.0
FREQUENCIES = (1.0, 2.0, 4.0)
ENCODING_SIZE = 11 * (1 + 2 * len(FREQUENCIES))


def rotation_of(camera: Camera) -> Tensor:
    """The optical frame's axes, as columns, in the base frame."""
    x, y, z, w = nn.functional.normalize(torch.tensor(camera.base_from_optical.rotation), dim=0).tolist()
    skew = torch.tensor([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    rotation: Tensor = torch.eye(3) + 2 * w * skew + 2 * skew @ skew
    return rotation


def rays_through(camera: Camera, shares: Tensor) -> Tensor:
    """Unit rays in the base frame, for points given as shares of the picture's width and height."""
    pixels = shares * torch.tensor([camera.width, camera.height]) - 0.5
    optical_from_pixel = torch.linalg.pinv(torch.tensor(camera.k).view(3, 3))
    optical = nn.functional.pad(pixels, (0, 1), value=1.0) @ optical_from_pixel.T
    return nn.functional.normalize(optical @ rotation_of(camera).T, dim=-1)


def in_words(camera: Camera) -> str:
    middle, left, right = rays_through(camera, torch.tensor([[0.5, 0.5], [0.0, 0.5], [1.0, 0.5]]))
    yaw, pitch = math.atan2(middle[1], middle[0]), math.atan2(-middle[2], math.hypot(*middle[:2]))
    level_right = torch.tensor([math.sin(yaw), -math.cos(yaw), 0])
    roll = math.atan2((right - left) @ torch.linalg.cross(middle, level_right), (right - left) @ level_right)
    width = math.acos(min(1.0, float(left @ right)))
    x, y, z = camera.base_from_optical.translation
    angles = zip(('yaw', 'pitch', 'roll', 'view'), (yaw, pitch, roll, width), strict=True)
    degrees = ', '.join(f'{name} {round(math.degrees(angle))}' for name, angle in angles)
    return f'Camera from the robot: x {x:.1f}, y {y:.1f}, z {z:.1f} m, {degrees}.'


def encode(camera: Camera, side: int) -> Tensor:
    """For each cell of a square grid over the picture: its ray, and where that meets the base's ground plane."""
    centres = (torch.arange(side) + 0.5) / side
    rays = rays_through(camera, torch.cartesian_prod(centres, centres).flip(-1))
    eye = torch.tensor(camera.base_from_optical.translation)
    range_m = (eye[2].abs().clamp(min=0.01) / (-rays[:, 2]).clamp(min=1e-6)).clamp(max=FARTHEST_M)
    ground = torch.view_as_complex((eye + range_m[:, None] * rays)[:, :2].contiguous())
    # From the middle of the view, so that a camera that looks backwards has no seam at 180 degrees.
    bearing = (ground * ground.sgn().sum().conj()).angle()
    order = bearing / (bearing.std() + 1e-3)
    columns = [*rays.T, range_m.log(), (ground.abs() + 0.05).log(), 2 * bearing, order]
    columns += [ground.sgn().real, ground.sgn().imag, (range_m < FARTHEST_M).float(), eye[2].asinh().expand(len(rays))]
    plain = torch.stack(columns, dim=-1)
    waves = [0.3 * wave(frequency * plain) for frequency in FREQUENCIES for wave in (torch.sin, torch.cos)]
    return torch.cat([plain, *waves], dim=-1)


class PoseAdapter(nn.Module):
    """Goes between the vision encoder and the language model. With its last layer at zero, it is the identity."""

    def __init__(self, width: int, hidden: int = 512) -> None:
        super().__init__()
        self.picture = nn.Linear(width, hidden)
        self.pose = nn.Linear(ENCODING_SIZE, hidden)
        self.out = nn.Linear(hidden, width)
        nn.init.zeros_(self.out.weight)
        nn.init.zeros_(self.out.bias)

    def forward(self, features: Tensor, encoding: Tensor) -> Tensor:
        size = features.float().square().mean(-1, keepdim=True).sqrt()
        hidden = nn.functional.gelu(self.picture(features / size) + self.pose(encoding.to(features.device)))
        change: Tensor = size * self.out(hidden)
        return features + change.to(features.dtype)
