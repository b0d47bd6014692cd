"""The attention that each architecture needs, and a faster one for ModernBERT on the CPU."""

from typing import Any

import torch
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

BANDED = "grammetry_banded"
_ROWS = 64


def choose_attention(config: Any, *, on_cpu: bool) -> str | None:
    """The implementation to load the model with; None leaves the choice to transformers."""
    if getattr(config.get_text_config(), "attn_logit_softcapping", None):
        return "eager"  # Gemma 2: the fused kernels have no soft cap
    return BANDED if on_cpu and config.model_type == "modernbert" else None


def reset_attention(network: Any, mode: str | None) -> None:
    """Put BigBird back in its own mode: a short input switches it to full attention for good."""
    if mode is not None:
        network.set_attention_type(mode)


def banded_attention(
    module: Any, query: Any, key: Any, value: Any, mask: Any, **kwargs: Any
) -> tuple[torch.Tensor, None]:
    """Sliding-window attention that scores only the band which the mask leaves open."""
    reach, length = kwargs.get("sliding_window"), query.shape[2]
    if reach is None or mask is None:
        return sdpa_attention_forward(module, query, key, value, mask, **kwargs)
    parts = []
    for first in range(0, length, _ROWS):
        rows = slice(first, first + _ROWS)
        band = slice(max(first - reach + 1, 0), first + _ROWS + reach - 1)
        part = torch.nn.functional.scaled_dot_product_attention(
            query[:, :, rows],
            key[:, :, band],
            value[:, :, band],
            attn_mask=mask[:, :, rows, band],
            scale=kwargs["scaling"],
        )
        parts.append(part.transpose(1, 2))
    return torch.cat(parts, dim=1), None


AttentionInterface.register(BANDED, banded_attention)
AttentionMaskInterface.register(BANDED, sdpa_mask)
