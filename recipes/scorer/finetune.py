"""The training loop that the teacher and the question writer share."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
# cuDNN's attention builds a plan for every new shape, and ours change with every batch.
torch.backends.cuda.enable_cudnn_sdp(False)


def mixed_precision() -> torch.autocast:
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=DEVICE.type == "cuda")


def finetune(
    model: nn.Module,
    loss_of: Callable[[Tensor], Tensor],
    rows: int,
    *,
    epochs: int,
    batch_size: int,
    step_size: float,
) -> None:
    """AdamW on `loss_of(row numbers)`: warm up for a tenth of the steps, then fall to zero."""
    batches = [batch for _ in range(epochs) for batch in torch.randperm(rows).split(batch_size)]
    optimiser = torch.optim.AdamW(model.parameters(), step_size, weight_decay=0.01, fused=True)
    model.train()
    for step, batch in enumerate(batches):
        done = step / len(batches)
        optimiser.param_groups[0]["lr"] = step_size * min(done / 0.1, (1 - done) / 0.9)
        with mixed_precision():
            loss = loss_of(batch)
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        if step % 200 == 0:
            print(f"step {step} of {len(batches)}: loss {loss.item():.3f}", flush=True)
    model.eval()
