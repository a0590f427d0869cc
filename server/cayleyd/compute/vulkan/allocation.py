"""Which cards are this process's to use. Vulkan lists them all, whoever was given them."""

import os
from collections.abc import Iterator, Sequence

from cayleyd.compute.vulkan.adapters import Adapter
from cayleyd.compute.vulkan.driver import NO_DRIVER
from cayleyd.errors import DeviceError

_CUDA, _AMD = "CUDA_VISIBLE_DEVICES", 0x1002
_SLURM = "SLURM_STEP_GPUS", "SLURM_JOB_GPUS"


def usable(found: Sequence[Adapter]) -> list[Adapter]:
    """Those that are ours and can run the shaders, best first."""
    if not (able := [it for it in found if not refusal(it, found)]):
        refusals = "".join(f"{it.name} {refusal(it, found)}. " for it in found)
        raise DeviceError(refusals + NO_DRIVER)
    return sorted(able, key=lambda it: it.rank)


def refusal(adapter: Adapter, found: Sequence[Adapter]) -> str:
    """Why it is not to be used, or nothing."""
    if adapter.lacks:
        return f"lacks {adapter.lacks}"
    if adapter.software:
        return ""
    cards = sorted((it for it in found if it.vendor == adapter.vendor), key=lambda it: it.bus)
    variables = _variables(adapter)
    if not variables and "SLURM_JOB_ID" in os.environ:
        return f"was not allocated to this SLURM job: ask for a GPU, or set {_CUDA}"
    for variable in variables:
        if adapter not in (cards := list(_listed(os.environ[variable], cards))):
            return f"is left out by {variable}"
    return ""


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
