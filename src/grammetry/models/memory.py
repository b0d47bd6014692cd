"""How much GPU memory a forward pass needs, and which weights fit beside it."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import psutil
import torch
from accelerate import infer_auto_device_map

from grammetry.models.gpus import pass_over
from grammetry.models.network import Places, choose_attention, model_class, quietly, read_config
from grammetry.models.surprisal import ROWS
from grammetry.models.vectors import Card

_SPARE = 2**29
"""Bytes for the libraries' own work, and for the gaps that the allocator leaves."""
_INNER_WIDTH_KEYS = ("intermediate_size", "d_ff", "ffn_dim", "n_inner")
_POSITION_BIAS_KEYS = ("relative_attention_num_buckets", "alibi")


class Planner:
    """Divides a model between GPUs and main memory. It reads only the config, not the weights."""

    def __init__(
        self, folder: Path, card: Card, dtype: str, free: Mapping[int, int], *, head: bool = False
    ) -> None:
        """`free` has the bytes that may be used on each GPU. `head` is for surprisal."""
        config = read_config(folder)
        with torch.device("meta"), quietly():
            self._model = model_class(config, folder, head=head).from_config(
                config,
                dtype=dtype,
                attn_implementation=choose_attention(config, on_cpu=False),
                trust_remote_code=False,
            )
        self._config = self._model.config.get_text_config()
        self._folder, self._card, self._free = folder, card, free
        self._dtype = getattr(torch, dtype)
        self._logits = 3 * 4 * ROWS * self._config.vocab_size if head else 0  # three copies

    def places(self, pieces: int, device: str) -> Places | None:
        """Where the weights go, so that each GPU keeps room for a document of so many pieces.

        If no weights fit on a GPU, the `device` auto gives a warning and None, for the CPU, and
        any other device is refused.
        """
        needed = self.bytes_for_a_pass(pieces)
        room: dict[int | str, int] = {i: max(size - needed, 0) for i, size in self._free.items()}
        weights = sum(each.nbytes for each in (*self._model.parameters(), *self._model.buffers()))
        if roomy := [index for index, size in room.items() if size >= weights]:
            return {"": roomy[0]}
        # Left to find the free memory by itself, accelerate would open a context on every GPU.
        places = infer_auto_device_map(
            self._model,
            room | {"cpu": psutil.virtual_memory().available},
            no_split_module_classes=list(self._model._no_split_modules or []),
            offload_buffers=True,  # only keeps it from warning about a few bytes of buffers
        )
        if set(places.values()) & set(self._free):
            return dict(places)
        document = f"A document of {pieces:,} pieces" if pieces else "A forward pass"
        cure = "shorter documents, " * bool(pieces) + "bfloat16 " * (self._dtype == torch.float32)
        pass_over(
            device,
            f"The model in {self._folder} does not fit on the GPU, which has "
            f"{max(self._free.values()) / 1e9:.1f} GB free. {document} needs {needed / 1e9:.1f} GB "
            f"there, which leaves too little for its {weights / 1e9:.1f} GB of weights. "
            f"Use {cure + 'or ' if cure else ''}a larger GPU",
        )
        return None

    def bytes_for_a_pass(self, pieces: int) -> int:
        """An upper estimate for one document, without the weights."""
        card, size = self._card, self._dtype.itemsize
        window = min(pieces, card.context or pieces)
        # Windows overlap by half and are then joined, so their states are held three times.
        copies = 1 if window == pieces else 3
        states = (card.layers + 1) * pieces * card.width * (copies * size + 4)  # 4: word vectors
        stated = (getattr(self._config, key, None) for key in _INNER_WIDTH_KEYS)
        inner = max([4 * card.width, *(width for width in stated if isinstance(width, int))])
        feed_forward = 4 * window * inner * size
        # For each pair of pieces, torch's plain kernel holds two float32 and a flag for each head.
        # The masks take up to two float32 more.
        scores = window**2 * 9 * self._heads_scored_in_full()
        return states + max(feed_forward, scores, self._logits) + window**2 * 8 + _SPARE

    def _heads_scored_in_full(self) -> int:
        """The heads whose scores of all pairs are held at once: none with one of the fused kernels.

        When heads share their keys, as Llama's do, transformers passes `enable_gqa`. torch then
        has a fused kernel only for 16-bit numbers, on GPUs of compute capability 8 or later.
        """
        config = self._config
        heads = getattr(config, "num_attention_heads", None) or 0
        shared_keys = (getattr(config, "num_key_value_heads", None) or heads) != heads
        flash = self._dtype.itemsize == 2 and all(
            torch.cuda.get_device_properties(index).major >= 8 for index in self._free
        )
        biased = any(getattr(config, key, None) for key in _POSITION_BIAS_KEYS)
        fused = config._attn_implementation == "sdpa" and not biased and (flash or not shared_keys)
        return 0 if fused else heads


def free_bytes(gpus: Sequence[int]) -> dict[int, int]:
    """What each GPU has free, counting what torch keeps there for later use."""
    cuda = torch.cuda
    return {
        i: cuda.mem_get_info(i)[0] + cuda.memory_reserved(i) - cuda.memory_allocated(i)
        for i in gpus
    }


def check_gpu_memory(
    folder: Path, card: Card, dtype: str, *, longest: int, device: str, gpus: int = 1
) -> None:
    """Refuse a document of `longest` pieces that this machine's GPUs could not hold even if empty.

    It takes no memory on any GPU, so it can be called while other jobs use them.
    """
    if device == "cpu" or not torch.cuda.is_available():
        return
    indices = range(torch.cuda.device_count())
    sizes = {i: torch.cuda.get_device_properties(i).total_memory for i in indices}
    largest = sorted(sizes, key=sizes.__getitem__)[-gpus:]
    Planner(folder, card, dtype, {i: sizes[i] for i in largest}).places(longest, device)
