"""Round the trained weights to f16, and test them before and after."""

import argparse
from pathlib import Path

import cifar
import torch
from cifar import DEVICE
from network import DEPTHS, ResNet
from safetensors.torch import load_file, save_file
from torch import Tensor


def shrink(name: str, tensor: Tensor) -> Tensor:
    """The tensor in f16, unless it holds a variance outside f16's normal range."""
    limits = torch.finfo(torch.float16)
    if name.endswith("running_var") and (tensor.min() < limits.tiny or tensor.max() > limits.max):
        return tensor
    return tensor.half()


@torch.no_grad()
def report(path: Path, depth: int, images: Tensor, labels: Tensor) -> None:
    network = ResNet(depth).to(DEVICE).eval()
    # Going through `state_dict` keeps its version tag, or PyTorch would make up batch counts.
    tensors = network.state_dict()
    tensors.update(load_file(path))
    network.load_state_dict(tensors)
    probabilities = torch.cat([network(batch) for batch in images.split(500)]).softmax(1)
    confidence, answers = probabilities.max(1)
    counts = [f"{(answers == labels)[:count].sum()} of {count}" for count in (100, 1000, 10_000)]
    print(f"{path}: {', '.join(counts)}; mean top probability {confidence.mean():.3f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cifar", type=Path, help="folder of the official binary batches")
    parser.add_argument("work", type=Path, help="folder of the f32 weights")
    parser.add_argument("output", type=Path, help="folder for the shipped files")
    args = parser.parse_args()
    torch.backends.cudnn.allow_tf32 = False
    torch.backends.cuda.matmul.allow_tf32 = False

    images, labels = cifar.read(args.cifar, cifar.TEST_FILES)
    args.output.mkdir(parents=True, exist_ok=True)
    for depth in DEPTHS:
        name = f"resnet{depth}.safetensors"
        tensors = load_file(args.work / name)
        save_file({key: shrink(key, tensor) for key, tensor in tensors.items()}, args.output / name)
        for folder in (args.work, args.output):
            report(folder / name, depth, cifar.scale(images), labels)


if __name__ == "__main__":
    main()
