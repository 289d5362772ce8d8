"""MobileNetV4-Conv-Small (Qin et al., 2024), laid out so that timm's weights load into it."""

from collections import OrderedDict

import torch
from torch import Tensor, nn

PRETRAINED = "timm/mobilenetv4_conv_small.e2400_r224_in1k"
CHANNELS = (32, 64, 96, 128)  # of the four stages, at strides 4, 8, 16 and 32


class Depthwise(nn.Conv2d):
    """Always in single precision: in bfloat16, its gradients take up to ten times as long."""

    def forward(self, features: Tensor) -> Tensor:
        with torch.autocast("cpu", enabled=False):
            return super().forward(features.float()).to(features.dtype)


def convolution(
    inputs: int,
    outputs: int,
    size: int = 1,
    *,
    stride: int = 1,
    groups: int = 1,
    linear: bool = False,
    norm: str = "bn",
) -> nn.Module:
    """Convolution, batch norm and, unless `linear`, ReLU."""
    kind = Depthwise if groups > 1 else nn.Conv2d
    layers = OrderedDict(
        conv=kind(inputs, outputs, size, stride, size // 2, groups=groups, bias=False)
    )
    layers[norm] = nn.BatchNorm2d(outputs)
    if not linear:
        layers["relu"] = nn.ReLU(inplace=True)
    return nn.Sequential(layers)


def enlarge(features: Tensor, times: int = 2) -> Tensor:
    return nn.functional.interpolate(features, scale_factor=times, mode="bilinear")


class Bottleneck(nn.Sequential):
    """The universal inverted bottleneck. `start` and `middle` are kernel sizes, or 0 for none."""

    def __init__(
        self, inputs: int, outputs: int, start: int, middle: int, expansion: int, stride: int = 1
    ) -> None:
        super().__init__()
        wide = inputs * expansion
        if start:
            self.dw_start = convolution(inputs, inputs, start, groups=inputs, linear=True)
        self.pw_exp = convolution(inputs, wide)
        if middle:
            self.dw_mid = convolution(wide, wide, middle, stride=stride, groups=wide)
        self.pw_proj = convolution(wide, outputs, linear=True)
        self.residual = stride == 1

    def forward(self, features: Tensor) -> Tensor:
        change = super().forward(features)
        return features + change if self.residual else change


class Encoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv_stem = nn.Conv2d(3, 32, 3, 2, 1, bias=False)
        self.bn1 = nn.BatchNorm2d(32)
        stages = [
            [convolution(32, 32, 3, stride=2, norm="bn1"), convolution(32, 32, norm="bn1")],
            [convolution(32, 96, 3, stride=2, norm="bn1"), convolution(96, 64, norm="bn1")],
            [
                Bottleneck(64, 96, 5, 5, 3, stride=2),
                *(Bottleneck(96, 96, 0, 3, 2) for _ in range(4)),
                Bottleneck(96, 96, 3, 0, 4),
            ],
            [
                Bottleneck(96, 128, 3, 3, 6, stride=2),
                Bottleneck(128, 128, 5, 5, 4),
                Bottleneck(128, 128, 0, 5, 4),
                Bottleneck(128, 128, 0, 5, 3),
                *(Bottleneck(128, 128, 0, 3, 4) for _ in range(2)),
            ],
        ]
        self.blocks = nn.ModuleList(nn.Sequential(*stage) for stage in stages)
        self.blocks[0].requires_grad_(False)  # training it takes time and gains nothing

    @torch.no_grad()
    def stem(self, pixels: Tensor) -> Tensor:
        """Kept as pretrained: its gradients would cost a fifth of the training time."""
        weights = self.conv_stem.weight
        weights = weights if pixels.shape[1] == 3 else weights.sum(1, keepdim=True)  # for grey
        return self.bn1.eval()(
            nn.functional.conv2d(pixels, weights, self.conv_stem.bias, 2, 1)
        ).relu_()

    def load_pretrained(self) -> None:
        from huggingface_hub import hf_hub_download
        from safetensors.torch import load_file

        weights = load_file(hf_hub_download(PRETRAINED, "model.safetensors"))
        self.load_state_dict({name: weights[name] for name in self.state_dict()})
