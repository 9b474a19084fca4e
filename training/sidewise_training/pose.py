"""Ways to tell a model where its camera is: in words, or added to the picture's features."""

import math
from typing import Literal, NamedTuple

import torch
from torch import Tensor, nn

from .chat import Camera

PoseInput = Literal['none', 'text', 'adapter', 'rays']

FARTHEST_M = 8.0
PER_PICTURE = 3.5
NEAR_BASE_SHARE = 0.3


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


class Cells(NamedTuple):
    """For each cell of a square grid over the picture: its ray, and where that meets the base's ground plane."""

    rays: Tensor
    range_m: Tensor
    # x + iy, in the base frame.
    ground: Tensor
    # As the robot sees it, in radians; and the same, scaled to a standard deviation of 1.
    bearing: Tensor
    order: Tensor
    height_m: Tensor
    # From the middle of the picture, or of the view from the base, and scaled like `order`.
    picture_up: Tensor
    picture_left: Tensor
    base_left: Tensor


def _leftward(ground: Tensor, range_m: Tensor) -> Tensor:
    """The sine of a bearing, from the middle of the near cells. Unlike the angle, it does not leap where a camera
    that faces the robot looks past its base."""
    weights = range_m**-2 / (range_m**-2).sum()
    middle, usual_m = (weights * ground.sgn()).sum().sgn(), (weights * ground.abs()).sum()
    sines = (ground * middle.conj()).imag / ground.abs().clamp(min=NEAR_BASE_SHARE * usual_m)
    return sines / (sines.std() + 1e-3)


def cells_of(camera: Camera, side: int) -> Cells:
    centres = (torch.arange(side) + 0.5) / side
    rays = rays_through(camera, torch.cartesian_prod(centres, centres).flip(-1))
    eye = torch.tensor(camera.base_from_optical.translation)
    range_m = (eye[2].abs().clamp(min=0.01) / (-rays[:, 2]).clamp(min=1e-6)).clamp(max=FARTHEST_M)
    ground = torch.view_as_complex((eye + range_m[:, None] * rays)[:, :2].contiguous())
    # From the middle of the view, so that a camera that looks backwards has no seam at 180 degrees.
    bearing = (ground * ground.sgn().sum().conj()).angle()
    order = bearing / (bearing.std() + 1e-3)
    up, left = PER_PICTURE * (0.5 - torch.cartesian_prod(centres, centres).T)
    return Cells(rays, range_m, ground, bearing, order, eye[2].expand(len(rays)), up, left, _leftward(ground, range_m))


def rms_of(features: Tensor) -> Tensor:
    return features.float().square().mean(-1, keepdim=True).sqrt()


class PoseAdapter(nn.Module):
    """Goes between the vision encoder and the language model. With its last layer at zero, it is the identity."""

    FILE = 'pose-adapter.pt'
    FREQUENCIES = (1.0, 2.0, 4.0)

    def __init__(self, width: int, hidden: int = 512) -> None:
        super().__init__()
        self.picture = nn.Linear(width, hidden)
        self.pose = nn.Linear(11 * (1 + 2 * len(self.FREQUENCIES)), hidden)
        self.out = nn.Linear(hidden, width)
        nn.init.zeros_(self.out.weight)
        nn.init.zeros_(self.out.bias)

    def forward(self, features: Tensor, cells: Cells) -> Tensor:
        rays, range_m, ground, bearing, order, height_m, *_ = cells
        columns = [*rays.T, range_m.log(), (ground.abs() + 0.05).log(), 2 * bearing, order]
        columns += [ground.sgn().real, ground.sgn().imag, (range_m < FARTHEST_M).float(), height_m.asinh()]
        plain = torch.stack(columns, dim=-1)
        waves = [0.3 * wave(frequency * plain) for frequency in self.FREQUENCIES for wave in (torch.sin, torch.cos)]
        encoding, size = torch.cat([plain, *waves], dim=-1).to(features.device), rms_of(features)
        change: Tensor = size * self.out(nn.functional.gelu(self.picture(features / size) + self.pose(encoding)))
        return features + change.to(features.dtype)


class RayEmbedding(nn.Module):
    """A position embedding for range and bearing.

    It is strong from the first step, so LoRA has only to learn to read it. An adapter that starts at zero
    spends hundreds of steps before a range shows in it at all.
    """

    FILE = 'pose-rays.pt'
    # Against the size of the picture's own features.
    FIRST_STRENGTH = 0.5
    # The weights are kept small and multiplied by this, so that they learn faster than LoRA.
    GAIN = 4.0
    # The strength of each column in a wired model, which has two more. Those that it does not read are 0.
    WIRED_SHARES = (1.0, 0.7, 0.0, 0.0, *[0.4] * 4, *[0.0] * 6, 1.0, 0.5, 0.0, 0.0, 1.0, 1.3)

    def __init__(self, width: int, is_wired: bool = False) -> None:
        super().__init__()
        shares = torch.tensor(self.WIRED_SHARES) if is_wired else torch.ones(18)
        self.out = nn.Linear(len(shares), width, bias=False)
        nn.init.normal_(self.out.weight, std=self.FIRST_STRENGTH / math.sqrt(18 / 2) / self.GAIN)
        self.out.weight.data *= shares
        # The wiring is fitted to it as it is.
        self.requires_grad_(not is_wired)

    def forward(self, features: Tensor, cells: Cells) -> Tensor:
        # Each column has a mean near 0 and a spread near 1 in a room.
        far, across = (cells.range_m / 1.5).log(), 2 * cells.bearing
        columns = [1.5 * far, 1.5 * (cells.height_m.asinh() - 0.7), across, 0.7 * cells.order]
        columns += [wave(frequency * far) for frequency in (1.5, 3, 6) for wave in (torch.sin, torch.cos)]
        columns += [0.7 * wave(frequency * across) for frequency in (1.5, 3) for wave in (torch.sin, torch.cos)]
        columns += [2 * cells.rays[:, 2] + 1, (cells.range_m < FARTHEST_M).float() - 0.8]
        columns += [0.5 * ((cells.ground.abs() + 0.05) / 1.5).log(), 0.5 * (2 * cells.order).sin()]
        encoding = torch.stack([*columns, cells.picture_left, cells.base_left][: self.out.in_features], dim=-1)
        change: Tensor = self.GAIN * rms_of(features) * self.out(encoding.to(features.device))
        return features + change.to(features.dtype)


ADAPTERS: dict[str, type[PoseAdapter | RayEmbedding]] = {'adapter': PoseAdapter, 'rays': RayEmbedding}
