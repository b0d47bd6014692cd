"""A model's network: loaded onto its devices, and run for the state that enters each layer."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from inspect import signature
from pathlib import Path
from typing import Any, Self

import torch
import transformers
from accelerate import dispatch_model
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

from grammetry.errors import InputError, gist
from grammetry.models.files import refuse_adapter, refuse_own_code
from grammetry.models.hooks import callers_hooks, watching

_BANDED = "grammetry_banded"
_ROWS = 64
Places = dict[str, int | str]
"""For each part of a model, the index of the GPU that holds its weights, or `cpu` or `disk`."""


class Network:
    """The layers of a model that read text: of an encoder-decoder, the encoder."""

    def __init__(
        self, model: Any, name: str, missing: Iterable[str] = (), whole: Any = None
    ) -> None:
        """`name` follows "the model" in messages. `whole` is the model with its task head."""
        self.name, self.module = name, _text_reader(model)
        self.whole = model if whole is None else whole
        self.config = getattr(self.module, "config", model.config).get_text_config()
        tensors = self.whole.state_dict(keep_vars=True) if missing else {}
        self.missing = {name: tensors[name] for name in sorted(missing)}
        """The tensors that the files lack, and that transformers has filled in."""
        self.dtype = next(self.module.parameters()).dtype
        # Weights that found no room on a GPU show as "meta" until their layer is run.
        self.device = next((p.device for p in self.module.parameters() if not p.is_meta), "cpu")
        self._attention = self.attention
        self._parts = dict(self.module.named_modules()) if self._attention else {}

    @classmethod
    def load(
        cls,
        folder: Path,
        *,
        places: Places | None = None,
        dtype: str = "float32",
        allow_pickle: bool = False,
        untrained_seed: int | None = None,
        head: bool = False,
    ) -> Self:
        """Load the weights into their `places`, or else onto the CPU.

        The `dtype` "auto" keeps the weights as they are stored. With `untrained_seed` they are
        drawn as for the start of training. `head` loads a decoder's language-model head too.
        """
        config = read_config(folder)
        options = {
            "dtype": dtype,
            "attn_implementation": choose_attention(config, on_cpu=not places),
            "trust_remote_code": False,
        }
        kind = model_class(config, folder, head=head)
        if untrained_seed is None:
            model, missing = _pretrained(kind, folder, places, allow_pickle, **options)
        else:
            model, missing = _untrained(kind, config, places, untrained_seed, **options), []
        if head and missing:
            raise InputError(
                f"The weights in {folder} lack {min(missing)}, which surprisal needs. Save the "
                "model from AutoModelForCausalLM, or leave surprisal out."
            )
        model.eval()
        return cls(model.base_model if head else model, f"in {folder}", missing, model)

    @classmethod
    @contextmanager
    def borrowed(cls, model: Any) -> Iterator[Self]:
        """A caller's model. Its dropout is off until it is given back."""
        training = [module for module in model.modules() if module.training]
        network = cls((model.eval() if training else model).base_model, "that was given", (), model)
        try:
            yield network
        finally:
            network.restore_attention()
            for module in training:
                module.training = True

    def restore_attention(self) -> None:
        """Undo BigBird's switch to full attention, which a short input causes.

        Each switch builds new modules. The first ones are put back, since they may carry hooks.
        """
        if self._attention != self.attention:
            self.module.set_attention_type(self._attention)
            for name, part in self._parts.items():
                if self.module.get_submodule(name) is not part:
                    self.module.set_submodule(name, part)

    @property
    def attention(self) -> str | None:
        """The mode of BigBird's last pass."""
        return getattr(self.module, "attention_type", None)

    def states(self, ids: list[int], stack: str, *, head: bool = False) -> list[torch.Tensor]:
        """What enters each layer of the stack, then the last state: each (pieces, width).

        With `head`, the pass goes on through the task head.
        """
        states: list[torch.Tensor] = []
        with watching(self.module.get_submodule(stack).children(), states.append):
            last = self.reported_states(ids, head=head)[-1]
        return [*(rows(state, len(ids)) for state in states), last]

    @torch.no_grad()
    def reported_states(self, ids: list[int], *, head: bool = False) -> list[torch.Tensor]:
        """What transformers calls the hidden states, which is not the same for all models."""
        self.check_pieces(ids)
        self.restore_attention()
        module = self.whole if head else self.module
        try:
            output = run_once(module, torch.tensor([ids], device=self.device))
            return [rows(state, len(ids)) for state in output.hidden_states]
        except torch.OutOfMemoryError:
            raise InputError(
                f"The GPU has too little memory for the model {self.name} on {len(ids):,} "
                "pieces. Use shorter texts, bfloat16 or more GPUs."
            ) from None
        except Exception as error:  # each architecture fails in a way of its own
            if callers_hooks(module):
                raise  # one of them may be the cause, and its author needs the traceback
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
def quietly() -> Iterator[None]:
    """Without transformers' warnings, which here are of unused task heads and of trial texts."""
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()
    try:
        yield
    finally:
        transformers.logging.set_verbosity(verbosity)


def run_once(module: Any, ids: torch.Tensor) -> Any:
    """The output of one pass, with its states and with nothing kept for a next one."""
    options = {"use_cache": False} if "use_cache" in signature(module.forward).parameters else {}
    return module(input_ids=ids, output_hidden_states=True, return_dict=True, **options)


def rows(state: torch.Tensor, n_pieces: int) -> torch.Tensor:
    """A state without its batch of one (which XLNet puts second) or BigBird's padding."""
    return torch.atleast_1d(state.squeeze(0 if len(state) == 1 else 1))[:n_pieces]


def read_config(folder: Path) -> Any:
    refuse_adapter(folder, (path.name for path in folder.glob("*")))
    refuse_own_code(folder / "config.json")
    try:
        return transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
    except Exception as error:  # a config's checks raise kinds of their own
        raise InputError(
            f"{folder} holds no model that transformers {transformers.__version__} can load: "
            f"{gist(error)}. Choose another model."
        ) from None


def model_class(config: Any, folder: Path, *, head: bool) -> Any:
    if head and type(config) not in transformers.MODEL_FOR_CAUSAL_LM_MAPPING:
        raise InputError(
            f"transformers has no language-model head for the model in {folder}. "
            "Leave surprisal out, or choose another model."
        )
    return transformers.AutoModelForCausalLM if head else transformers.AutoModel


@quietly()
def _pretrained(
    kind: Any, folder: Path, places: Places | None, allow_pickle: bool, **options: Any
) -> tuple[Any, Iterable[str]]:
    """The model, and the names of the tensors that its files lack."""
    options["use_safetensors"] = None if allow_pickle else True
    try:
        model, report = kind.from_pretrained(
            folder, device_map=places, output_loading_info=True, **options
        )
    except Exception as error:  # safetensors raises its own kind
        raise InputError(
            f"The model in {folder} cannot be loaded: {gist(error)}. "
            "If its files are damaged, delete them and fetch them again."
        ) from None
    return model, report["missing_keys"]


def _untrained(kind: Any, config: Any, places: Places | None, seed: int, **options: Any) -> Any:
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        model = kind.from_config(config, **options)
    return dispatch_model(model, places) if places else model


def _text_reader(model: Any) -> Any:
    if hasattr(model, "encoder") and hasattr(model, "decoder"):
        encoder = model.get_encoder()
        if "input_ids" in signature(encoder.forward).parameters:
            return encoder
    return model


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
