"""Where to compute, and in what precision."""

import os
import platform
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

import torch

from retone.errors import RetoneError


def pick_device(name: str = "auto") -> torch.device:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    available = [kind for kind, there in present.items() if there]
    kind, _, index = name.partition(":")
    if name == "auto":
        return torch.device(available[0])
    if kind not in available or (index and not (index.isdigit() and int(index) < torch.cuda.device_count())):
        raise RetoneError(f"The device {name!r} is not available here. Choose from: auto, {', '.join(available)}.")
    return torch.device(name)


def describe(device: torch.device) -> str:
    """The hardware that training on this device uses."""
    cores = f"{torch.get_num_threads()} of {os.cpu_count()} {platform.machine()} CPU cores"
    if device.type == "cpu":
        return cores
    return f"{torch.cuda.get_device_name(device) if device.type == 'cuda' else device.type.upper()} and {cores}"


def send(tensor: torch.Tensor, device: torch.device) -> torch.Tensor:
    """Move a tensor from the CPU without waiting for a GPU to finish what it was given before."""
    if device.type == "cuda" and tensor.is_cpu:
        return tensor.pin_memory().to(device, non_blocking=True)
    return tensor.to(device)


def has_bf16(device: torch.device) -> bool:
    """Whether the hardware has the instructions. Emulated bf16 is far slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    capabilities = torch.cpu.get_capabilities() if device.type == "cpu" else {}
    return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))


def mixed_precision(device: torch.device, enabled: bool = True) -> AbstractContextManager:
    return torch.autocast(device.type, torch.bfloat16, enabled=enabled and has_bf16(device))


@contextmanager
def fast_products(device: torch.device) -> Iterator[None]:
    """Multiply in bf16 where that is fast, but keep the results in fp32, as scores need."""
    before = torch.get_float32_matmul_precision()
    torch.set_float32_matmul_precision("medium" if has_bf16(device) else before)
    try:
        yield
    finally:
        torch.set_float32_matmul_precision(before)
