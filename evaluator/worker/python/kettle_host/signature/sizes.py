"""How an output's sizes follow from the arguments, as far as a board's cases show it."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch

from kettle_host import nested

# A case's data, and the reference's result.
Solved = tuple[Any, Any]
# One size in each case.
Sizes = tuple[int, ...]


def has_form_of(solved: Solved, other: Solved) -> bool:
    def form(part: Any) -> list[object]:
        return [leaf.dim() if torch.is_tensor(leaf) else type(leaf) for leaf in nested.leaves(part)]

    return form(solved) == form(other)


def of_output(index: int, cases: Sequence[Solved], names: Sequence[Any]) -> list[str | None]:
    """A Python expression for each dimension. None where no simple one holds in every case."""
    dimensions = [
        (dim, sizes, f"{name}.size({dim})")
        for name, *values in zip(names, *(nested.leaves(data) for data, _ in cases), strict=True)
        if isinstance(values[0], torch.Tensor)
        for dim, sizes in enumerate(zip(*(value.shape for value in values), strict=True))
    ]

    def express(own_dim: int, wanted: Sizes) -> str | None:
        known: dict[Sizes, str] = {}
        for _, sizes, text in sorted(dimensions, key=lambda found: found[0] != own_dim):
            known.setdefault(sizes, text)
        return next(_expressions(wanted, known), None)

    shapes = (nested.tensors(result)[index].shape for _, result in cases)
    return [express(dim, sizes) for dim, sizes in enumerate(zip(*shapes, strict=True))]


def _expressions(wanted: Sizes, known: dict[Sizes, str]) -> Iterator[str]:
    if wanted in known:
        yield known[wanted]
    if len(set(wanted)) == 1:
        yield str(wanted[0])
    if 0 in wanted:
        return
    for sizes, text in known.items():
        if (factor := sizes[0] // wanted[0]) and sizes == tuple(n * factor for n in wanted):
            yield f"{text} // {factor}"
        if sizes[0] and wanted == tuple(n * (wanted[0] // sizes[0]) for n in sizes):
            yield f"{text} * {wanted[0] // sizes[0]}"
    for sizes, text in known.items():
        window = tuple(size - own + 1 for size, own in zip(sizes, wanted, strict=True))
        if window in known:
            yield f"{text} - {known[window]} + 1"
