"""A model's network: loaded onto its devices, and run for the state that enters each layer."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from inspect import signature
from pathlib import Path
from typing import Any, Self

import torch
import transformers
from accelerate import dispatch_model, infer_auto_device_map
from accelerate.utils import get_max_memory
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

from grammetry.errors import InputError, gist
from grammetry.models.files import refuse_adapter, refuse_own_code

_BANDED = "grammetry_banded"
_ROWS = 64
_Room = dict[int | str, int]


class Network:
    """The layers of a model that read text: of an encoder-decoder, the encoder."""

    def __init__(self, model: Any, name: str, missing: Iterable[str] = ()) -> None:
        """`name` follows "the model" in messages."""
        self.name, self.module = name, _text_reader(model)
        self.config = getattr(self.module, "config", model.config).get_text_config()
        tensors = model.state_dict(keep_vars=True)
        self.missing = {name: tensors[name] for name in sorted(missing)}
        """The tensors that the files lack, and that transformers has filled in."""
        self.dtype = next(self.module.parameters()).dtype
        # Weights that found no room on a GPU show as "meta" until their layer is run.
        self.device = next((p.device for p in self.module.parameters() if not p.is_meta), "cpu")
        self._attention = self.attention

    @classmethod
    def load(
        cls,
        folder: Path,
        *,
        gpus: Sequence[int] = (),
        reserve: int = 0,
        dtype: str = "float32",
        allow_pickle: bool = False,
        untrained_seed: int | None = None,
    ) -> Self:
        """Onto the CPU, or spread over `gpus`; what does not fit stays off them.

        The `dtype` "auto" keeps the weights as they are stored. With `untrained_seed` they are
        drawn as for the start of training. `reserve` bytes of each GPU are kept free of weights.
        """
        config = _read_config(folder)
        options = {
            "dtype": dtype,
            "attn_implementation": choose_attention(config, on_cpu=not gpus),
            "trust_remote_code": False,
        }
        room = _room_for_weights(gpus, reserve) if gpus else None
        if untrained_seed is None:
            model, missing = _pretrained(folder, room, allow_pickle, **options)
        else:
            model, missing = _untrained(config, room, untrained_seed, **options), []
        return cls(model.eval(), f"in {folder}", missing)

    @classmethod
    @contextmanager
    def borrowed(cls, model: Any) -> Iterator[Self]:
        """A caller's model, without its task head. Its dropout is off until it is given back."""
        modes = {module: module.training for module in model.modules()}
        network = cls(model.eval().base_model, "that was given")
        try:
            yield network
        finally:
            network.restore_attention()
            for module, training in modes.items():
                module.training = training

    def restore_attention(self) -> None:
        """A short input leaves BigBird in full attention."""
        if self._attention != self.attention:
            self.module.set_attention_type(self._attention)

    @property
    def attention(self) -> str | None:
        """The mode of BigBird's last pass."""
        return getattr(self.module, "attention_type", None)

    def states(self, ids: list[int], stack: str) -> list[torch.Tensor]:
        """What enters each layer of the stack, then the last state: each (pieces, width)."""
        states: list[torch.Tensor] = []
        with watching(self.module.get_submodule(stack).children(), states.append):
            last = self.reported_states(ids)[-1]
        return [*(rows(state, len(ids)) for state in states), last]

    @torch.no_grad()
    def reported_states(self, ids: list[int]) -> list[torch.Tensor]:
        """What transformers calls the hidden states, which is not the same for all models."""
        self.check_pieces(ids)
        self.restore_attention()
        options = {"output_hidden_states": True, "return_dict": True}
        if "use_cache" in signature(self.module.forward).parameters:
            options["use_cache"] = False
        try:
            output = self.module(input_ids=torch.tensor([ids], device=self.device), **options)
            return [rows(state, len(ids)) for state in output.hidden_states]
        except torch.OutOfMemoryError:
            raise InputError(
                f"The GPU has too little memory for the model {self.name} on {len(ids):,} "
                "pieces. Use shorter texts, bfloat16 or more GPUs."
            ) from None
        except Exception as error:  # each architecture fails in a way of its own
            raise InputError(
                f"The model {self.name} cannot be run on {len(ids):,} pieces of text alone: "
                f"{gist(error)}. Choose a text encoder or decoder that takes so many."
            ) from None

    def check_pieces(self, ids: Iterable[int]) -> None:
        known, highest = getattr(self.config, "vocab_size", None), max(ids)
        if known and highest >= known:
            raise InputError(
                f"The tokenizer has a piece number {highest:,}, but the model {self.name} "
                f"has vectors for only {known:,} pieces. Use the model's own tokenizer."
            )


@contextmanager
def watching(layers: Iterable[Any], see: Callable[[torch.Tensor], None]) -> Iterator[None]:
    """Show `see` the state that enters one of these layers, each time that one is run."""

    def hook(_: Any, arguments: tuple, keywords: dict[str, Any]) -> None:
        given: tuple[Any, ...] = (*arguments, keywords.get("hidden_states"), *keywords.values())
        if states := [x for x in given if torch.is_tensor(x) and x.is_floating_point()]:
            see(states[0])

    with ExitStack() as hooks:
        for layer in layers:
            hooks.enter_context(layer.register_forward_pre_hook(hook, with_kwargs=True))
        yield


@contextmanager
def quietly() -> Iterator[None]:
    """Without transformers' warnings, which here are of unused task heads and of trial texts."""
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()
    try:
        yield
    finally:
        transformers.logging.set_verbosity(verbosity)


def rows(state: torch.Tensor, n_pieces: int) -> torch.Tensor:
    """A state without its batch of one (which XLNet puts second) or BigBird's padding."""
    return torch.atleast_1d(state.squeeze(0 if len(state) == 1 else 1))[:n_pieces]


def _read_config(folder: Path) -> Any:
    refuse_adapter(folder, (path.name for path in folder.glob("*")))
    refuse_own_code(folder / "config.json")
    try:
        return transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
    except Exception as error:  # a config's checks raise kinds of their own
        raise InputError(
            f"{folder} holds no model that transformers {transformers.__version__} can load: "
            f"{gist(error)}. Choose another model."
        ) from None


@quietly()
def _pretrained(
    folder: Path, room: _Room | None, allow_pickle: bool, **options: Any
) -> tuple[Any, Iterable[str]]:
    """The model, and the names of the tensors that its files lack."""
    options["use_safetensors"] = None if allow_pickle else True
    if room:
        options |= {"device_map": "auto", "max_memory": room}
    try:
        model, report = transformers.AutoModel.from_pretrained(
            folder, output_loading_info=True, **options
        )
    except Exception as error:  # safetensors raises its own kind
        raise InputError(
            f"The model in {folder} cannot be loaded: {gist(error)}. "
            "If its files are damaged, delete them and fetch them again."
        ) from None
    return model, report["missing_keys"]


def _untrained(config: Any, room: _Room | None, seed: int, **options: Any) -> Any:
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        model = transformers.AutoModel.from_config(config, **options)
    if room is None:
        return model
    whole = list(model._no_split_modules or [])  # as from_pretrained keeps each layer in one place
    return dispatch_model(model, infer_auto_device_map(model, room, no_split_module_classes=whole))


def _text_reader(model: Any) -> Any:
    if hasattr(model, "encoder") and hasattr(model, "decoder"):
        encoder = model.get_encoder()
        if "input_ids" in signature(encoder.forward).parameters:
            return encoder
    return model


def _room_for_weights(gpus: Sequence[int], reserve: int) -> _Room:
    """Once given a `max_memory`, transformers fills each device to that limit with weights."""
    return {
        place: size if place == "cpu" else max(size - reserve, 0)
        for place, size in get_max_memory().items()
        if place in (*gpus, "cpu")
    }


def choose_attention(config: Any, *, on_cpu: bool) -> str | None:
    """The implementation to load the model with; None leaves the choice to transformers."""
    parts = [config, *(getattr(config, name, None) for name in config.sub_configs)]
    if any(getattr(part, "attn_logit_softcapping", None) for part in parts):
        return "eager"  # Gemma 2: the fused kernels have no soft cap
    return _BANDED if on_cpu and config.model_type == "modernbert" else None


def _banded_attention(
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


AttentionInterface.register(_BANDED, _banded_attention)
AttentionMaskInterface.register(_BANDED, sdpa_mask)
