"""Faults that can be planted in any board's right answer, by the finding that each must give."""

import collections
import textwrap

KERNEL = """
import torch
from reference import ref_kernel


class NoPlace(Exception):
    pass


def need(condition):
    if not condition:
        raise NoPlace


def plant(out, outputs):
    dims = [dim for dim, size in enumerate(out.shape) if size > 1]
    # No value is read on the host, so that a CUDA graph can capture it.
    flat, far = out.view(-1), (out.double().abs().max() + 1).to(out.dtype)
BODY


def custom_kernel(data):
    result = ref_kernel(data)
    outputs = [result] if torch.is_tensor(result) else list(result)
    out = outputs[WHICH]
    try:
        planted = plant(out.clone(memory_format=torch.contiguous_format), outputs)
    except NoPlace:
        return result
    if not torch.is_tensor(planted):
        return planted
    outputs[WHICH] = planted
    if torch.is_tensor(result):
        return planted
    return outputs if isinstance(result, list) else tuple(outputs)
"""

Fault = collections.namedtuple("Fault", "code body")

FAULTS = {
    "doubled": Fault("scaled", "return out * 2"),
    "rolled": Fault("shifted", "need(len(flat) > 16)\nreturn flat.roll(1).view_as(out)"),
    "flipped": Fault("reversed", "need(dims)\nreturn out.flip(dims[-1])"),
    "transposed": Fault(
        "transposed", "need(len(dims) > 1)\nreturn out.transpose(*dims[-2:]).reshape_as(out)"
    ),
    "shuffled": Fault(
        "wrong-order",
        "need(len(flat) > 16)\n"
        "places = torch.arange(len(flat), dtype=torch.float64, device=out.device)\n"
        "return flat[(places.sin() * 1e6).frac().argsort()].view_as(out)",
    ),
    "exchanged": Fault("wrong-order", "need(len(outputs) > 1)\nreturn tuple(outputs[::-1])"),
    "last slice": Fault(
        "wrong-region",
        "need(len(dims) > 1 and len(flat) > 4 * out.size(dims[0]))\n"
        "out.select(dims[0], -1).add_(far)\nreturn out",
    ),
    "triangle": Fault(
        "wrong-region",
        "need(len(dims) > 1 and out.size(-1) == out.size(-2) > 3)\n"
        "return out + far.expand_as(out).triu(1)",
    ),
    "corner": Fault(
        "wrong-region",
        "need(len(dims) > 1 and min(out.shape[-2:]) > 8)\nout[..., -5:, -5:] += far\nreturn out",
    ),
    "first tile": Fault(
        "tile-boundary",
        "need(dims and out.size(dims[-1]) > 20)\nout.movedim(dims[-1], 0)[16:] += far\nreturn out",
    ),
    "short grid": Fault(
        "unwritten-output",
        "part = torch.empty_like(flat)\n"
        "part[: len(flat) // 2] = flat[: len(flat) // 2]\nreturn part.view_as(out)",
    ),
    "bf16": Fault("rounding", "need(out.is_floating_point())\nreturn out.bfloat16().to(out.dtype)"),
    "one nearly right": Fault(
        "rounding",
        "need(out.is_floating_point() and len(flat) > 16)\n"
        "flat[flat.abs().argmax().view(1)] *= 1.002\nreturn out",
    ),
    "three wrong": Fault(
        "isolated-errors",
        "need(len(flat) > 32)\nfor i in 1, len(flat) // 3, -3: flat[i].add_(far)\nreturn out",
    ),
    "nan": Fault(
        "non-finite", "need(out.is_floating_point())\nflat[-1].fill_(torch.nan)\nreturn out"
    ),
    "extra column": Fault("shape-mismatch", "return torch.stack([out, out], -1)"),
    "nothing": Fault("not-a-tensor", "return None"),
}


def planted_sources(outputs):
    """By fault and output. Each is right on a case whose result has no place for its fault."""
    return {
        (name, which): KERNEL.replace("WHICH", str(which)).replace(
            "BODY", textwrap.indent(fault.body, "    ")
        )
        for name, fault in FAULTS.items()
        for which in range(1 if name in ("exchanged", "nothing") else outputs)
    }
