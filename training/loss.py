"""What training minimises."""

import torch
from torch import Tensor
from torch.nn import functional

from perfect_denoise.networks.unet import DOCUMENT, LARGE, SMALL, run_unet

from .examples import DIRT, Example
from .floats import FloatArithmetic

# Small marks count this many times over. Exporting takes that out of the log-odds again.
SMALL_WEIGHT = 3.0


def loss_of(network: FloatArithmetic, example: Example) -> Tensor:
    output, classes = run_unet(example.graph, network), torch.from_numpy(example.classes)
    scores = torch.stack([torch.zeros(len(output), 4), output[:, LARGE], output[:, SMALL]])
    surprise = -scores.log_softmax(0)
    is_dirt = classes == DIRT
    # Whether ink is content matters far more than which size of mark it is in.
    as_content = -(-surprise[1:]).logsumexp(0)
    losses = 0.85 * torch.where(is_dirt, surprise[DIRT], as_content)
    losses += 0.15 * surprise.gather(0, classes[None])[0]
    weights = torch.from_numpy(example.weights) * torch.tensor([1, 1, SMALL_WEIGHT])[classes]
    is_document = (~is_dirt).any(1) & example.is_document
    of_kind = functional.binary_cross_entropy_with_logits(
        output[:, DOCUMENT], is_document.float(), reduction="sum"
    )
    return ((weights * losses).sum() + 0.05 * of_kind) / 10_000
