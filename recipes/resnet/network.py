"""Pre-activation ResNets for CIFAR-10 (He et al., 2016), with pytorchcv's tensor names."""

from collections import OrderedDict

from torch import Tensor, nn

DEPTHS = (20, 56, 110, 164)


def named(**layers: nn.Module) -> nn.Sequential:
    return nn.Sequential(OrderedDict(layers))


def batch_norm(channels: int) -> nn.BatchNorm2d:
    norm = nn.BatchNorm2d(channels)
    norm.num_batches_tracked = None  # never read, and a kernel a layer to keep up
    return norm


class PreActivated(nn.Module):
    """Batch norm, ReLU, convolution."""

    def __init__(self, inputs: int, outputs: int, size: int, stride: int = 1) -> None:
        super().__init__()
        self.bn = batch_norm(inputs)
        self.conv = nn.Conv2d(inputs, outputs, size, stride, padding=size // 2, bias=False)

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """The convolution's output, and its activated input."""
        activated = self.bn(x).relu()
        return self.conv(activated), activated


class Block(nn.Module):
    """x + body(x). Where the shape changes, the shortcut is a 1x1 on the activated input."""

    def __init__(self, inputs: int, outputs: int, stride: int, bottleneck: bool) -> None:
        super().__init__()
        if bottleneck:
            narrow = outputs // 4
            layers = [
                PreActivated(inputs, narrow, 1),
                PreActivated(narrow, narrow, 3, stride),
                PreActivated(narrow, outputs, 1),
            ]
        else:
            layers = [PreActivated(inputs, outputs, 3, stride), PreActivated(outputs, outputs, 3)]
        self.body = nn.ModuleDict({f"conv{n}": layer for n, layer in enumerate(layers, 1)})
        nn.init.zeros_(layers[-1].conv.weight)  # a new block adds nothing
        self.identity_conv = (
            nn.Conv2d(inputs, outputs, 1, stride, bias=False) if inputs != outputs else None
        )

    def forward(self, x: Tensor) -> Tensor:
        first, *rest = self.body.values()
        y, activated = first(x)
        for layer in rest:
            y, _ = layer(y)
        return y + (x if self.identity_conv is None else self.identity_conv(activated))


class ResNet(nn.Module):
    """Three stages of blocks. ResNet-164's are bottlenecks, and four times as wide outside."""

    def __init__(self, depth: int) -> None:
        super().__init__()
        bottleneck = depth >= 164
        self.blocks_a_stage = (depth - 2) // (9 if bottleneck else 6)
        channels = 16
        self.features = named(init_block=nn.Conv2d(3, channels, 3, padding=1, bias=False))
        for stage, width in enumerate((64, 128, 256) if bottleneck else (16, 32, 64), 1):
            blocks = {}
            for unit in range(1, self.blocks_a_stage + 1):
                stride = 2 if stage > 1 and unit == 1 else 1
                blocks[f"unit{unit}"] = Block(channels, width, stride, bottleneck)
                channels = width
            self.features.add_module(f"stage{stage}", named(**blocks))
        self.features.add_module("post_activ", named(bn=batch_norm(channels), activ=nn.ReLU()))
        self.output = nn.Linear(channels, 10)

    def forward(self, images: Tensor) -> Tensor:
        """[batch, 3, 32, 32] scaled images to [batch, 10] logits."""
        return self.output(self.features(images).mean((2, 3)))
