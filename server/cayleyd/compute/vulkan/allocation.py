"""Which cards are this process's to use. Vulkan lists them all, whoever was given them."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from cayleyd.compute.vulkan.adapters import Adapter
from cayleyd.errors import DeviceError

NO_DRIVER = (
    "Vulkan has no device to use: install your GPU's driver"
    " (on Debian, mesa-vulkan-drivers), or use the cpu device"
)
NVIDIA_NODE = Path("/dev/nvidiactl")
HEADLESS = (
    "has a card that Vulkan does not see: install the EGL loaders (on Debian, libegl1 and"
    " libglvnd0) and the driver's Vulkan part, or set VK_DRIVER_FILES to its nvidia_icd.json;"
    " a container also needs NVIDIA_DRIVER_CAPABILITIES=compute,utility,graphics"
)

_NVIDIA, _AMD = 0x10DE, 0x1002
_CUDA = "CUDA_VISIBLE_DEVICES"
_SLURM = "SLURM_STEP_GPUS", "SLURM_JOB_GPUS"


class Refusal(NamedTuple):
    reason: str
    by_choice: bool
    """Whether nothing is amiss: the card is someone else's, or another will do."""


def usable(found: Sequence[Adapter]) -> list[Adapter]:
    """Those that are ours and can run the shaders, best first."""
    if not (able := [it for it in found if not _refusal(it, found)]):
        reasons = "".join(f"; {name} {it.reason}" for name, it in passed_over(found))
        raise DeviceError(NO_DRIVER + reasons)
    return sorted(able, key=lambda it: it.rank)


def passed_over(found: Sequence[Adapter]) -> list[tuple[str, Refusal]]:
    """The machine's other cards, by name."""
    others = [(it.name, refusal) for it in found if (refusal := _refusal(it, found))]
    if NVIDIA_NODE.exists() and all(it.vendor != _NVIDIA for it in found):
        others.append(("NVIDIA", Refusal(HEADLESS, False)))
    return others


def _refusal(adapter: Adapter, found: Sequence[Adapter]) -> Refusal | None:
    if adapter.lacks:
        another = any(not (it.lacks or it.software) for it in found)
        return Refusal(f"lacks {adapter.lacks}: update its driver", another)
    if adapter.software:
        return None
    cards = sorted((it for it in found if it.vendor == adapter.vendor), key=lambda it: it.bus)
    variables = _variables(adapter)
    if not variables and "SLURM_JOB_ID" in os.environ:
        return Refusal(f"was not allocated to this SLURM job: ask for a GPU, or set {_CUDA}", True)
    for variable in variables:
        if adapter not in (cards := list(_listed(os.environ[variable], cards))):
            return Refusal(f"is left out by {variable}", True)
    return None


def _variables(adapter: Adapter) -> list[str]:
    """Each chooses among the cards that the one before it leaves."""

    def first_set(*names: str) -> list[str]:
        return [name for name in names if name in os.environ][:1]

    if adapter.vendor == _AMD and "ROCR_VISIBLE_DEVICES" in os.environ:
        return ["ROCR_VISIBLE_DEVICES", *first_set("HIP_VISIBLE_DEVICES")]
    return first_set(*["HIP_VISIBLE_DEVICES"] * (adapter.vendor == _AMD), _CUDA, *_SLURM)


def _listed(text: str, cards: Sequence[Adapter]) -> Iterator[Adapter]:
    """By number or by the start of a UUID. As in CUDA, an entry that names no one card ends it."""
    for entry in map(str.strip, text.lower().split(",")):
        named = [
            card
            for number, card in enumerate(cards)
            if entry == str(number)
            or (
                "-" in entry
                and any(f"{kind}-{card.uuid}".startswith(entry) for kind in ("gpu", "mig"))
            )
        ]
        if len(named) != 1:
            return
        yield named[0]
