"""Train the four ResNets side by side, from random weights, on the same batches."""

import argparse
import time
from pathlib import Path

import cifar
import torch
import torch._inductor.config
from cifar import DEVICE
from muon import Muon
from network import DEPTHS, Block, ResNet
from safetensors.torch import save_file
from torch import Tensor
from torch.nn import functional

BATCH = 256
MUON_STEP, MUON_DECAY = 0.02, 0.04
ADAM_STEP, ADAM_DECAY = 0.003, 0.02
SMOOTHING = 0.05
WARM_UP_STEPS = 200


class Learner:
    """One network and its optimisers."""

    def __init__(self, depth: int) -> None:
        self.depth = depth
        self.network = ResNet(depth).to(DEVICE).to(memory_format=torch.channels_last)
        self.images = torch.randn(BATCH, 32, 32, 3, device=DEVICE).permute(0, 3, 1, 2)
        self.targets = torch.full((BATCH, 10), 0.1, device=DEVICE)
        self.loss = torch.zeros((), device=DEVICE)
        self.step_sizes = torch.zeros(2, device=DEVICE)

        # A block's last convolution starts at zero. The more blocks add up, the smaller its steps.
        last_gain = (3 / self.network.blocks_a_stage) ** 0.5
        kernels: list[tuple[Tensor, float]] = []
        others = []
        for name, weight in self.network.named_parameters():
            if name.endswith("conv.weight"):
                kernels.append((weight, 1.0 if weight.any() else last_gain))
            else:
                others.append(weight)
        self.muon = Muon(kernels, self.step_sizes[0], MUON_DECAY)
        self.adam = torch.optim.AdamW(
            others, self.step_sizes[1], weight_decay=ADAM_DECAY, fused=True, capturable=True
        )

    def step(self) -> None:
        """Learn from the batch in `images` and `targets`."""
        self.network.zero_grad()
        with torch.autocast(DEVICE.type, torch.bfloat16, cache_enabled=False):
            logits = self.network(self.images)
        loss = functional.cross_entropy(logits.float(), self.targets, label_smoothing=SMOOTHING)
        loss.backward()
        self.muon.step()
        self.adam.step()
        self.loss.lerp_(loss.detach(), 0.02)


class Recorded(Learner):
    """A learner whose step is a CUDA graph on a stream of its own, so that several overlap."""

    def __init__(self, depth: int) -> None:
        super().__init__(depth)
        # Blocks of one shape share their compiled code, so depth costs no compile time.
        for module in self.network.modules():
            if isinstance(module, Block):
                module.compile(dynamic=False)
        self.stream = torch.cuda.Stream(priority=-DEPTHS.index(depth))
        self.graph = torch.cuda.CUDAGraph()
        torch.cuda.synchronize()
        with torch.cuda.stream(self.stream):
            for _ in range(3):  # with step sizes of zero
                self.step()
        with torch.cuda.graph(self.graph, stream=self.stream):
            self.step()

    def learn(self, images: Tensor, targets: Tensor, step_sizes: Tensor) -> None:
        with torch.cuda.stream(self.stream):
            self.images.copy_(images)
            self.targets.copy_(targets)
            self.step_sizes.copy_(step_sizes)
            self.graph.replay()


def prepare() -> list[Recorded]:
    torch.manual_seed(0)
    torch._inductor.config.coordinate_descent_tuning = True
    torch._dynamo.config.recompile_limit = 64
    return [Recorded(depth) for depth in reversed(DEPTHS)]


def schedule(steps: int) -> Tensor:
    """[steps, 2] step sizes: warm up, hold for the first fifth, then fall linearly to zero."""
    step = torch.arange(steps, device=DEVICE)
    share = torch.minimum((step + 1) / WARM_UP_STEPS, (1 - step / steps) / 0.8).clamp(max=1)
    return share[:, None] * share.new_tensor([MUON_STEP, ADAM_STEP])


def train(learners: list[Recorded], images: Tensor, labels: Tensor, epochs: int) -> None:
    steps = len(images) // BATCH
    start = time.monotonic()
    for epoch, step_sizes in enumerate(schedule(epochs * steps).split(steps)):
        mix_share = 0.5 if epoch < 0.95 * epochs else 0.0
        inputs, targets = cifar.augment(images, labels, epoch, mix_share)
        torch.cuda.synchronize()
        for step in range(steps):
            batch = slice(step * BATCH, (step + 1) * BATCH)
            for learner in learners:
                learner.learn(inputs[batch], targets[batch], step_sizes[step])
        torch.cuda.synchronize()
        losses = ", ".join(f"{learner.depth}: {learner.loss:.3f}" for learner in learners)
        print(f"epoch {epoch + 1}, {time.monotonic() - start:.0f} s, loss {losses}", flush=True)


def save(learners: list[Recorded], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for learner in learners:
        tensors = {key: t.contiguous().cpu() for key, t in learner.network.state_dict().items()}
        save_file(tensors, folder / f"resnet{learner.depth}.safetensors")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cifar", type=Path, help="folder of the official binary batches")
    parser.add_argument("work", type=Path, help="folder for the f32 weights")
    parser.add_argument("--epochs", type=int, default=87)
    args = parser.parse_args()

    images, labels = cifar.read(args.cifar, cifar.TRAINING_FILES)
    learners = prepare()
    train(learners, images, labels, args.epochs)
    save(learners, args.work)


if __name__ == "__main__":
    main()
