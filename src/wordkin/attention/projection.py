"""Taking one value back out of an average."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg

from wordkin.attention.checks import as_floats
from wordkin.runtime.arrays import Floats, unit_rows
from wordkin.runtime.checks import check_number
from wordkin.runtime.errors import WordkinError


def recover(
    output: ArrayLike, span: ArrayLike, *, others: ArrayLike | None = None, share: float = 0.5
) -> Floats:
    """The value v_a that makes up ``share`` of ``output`` (..., width).

    The rows of ``span`` span the subspace in which v_a lies. Without ``others`` the projection
    is orthogonal, AAᵀc / share, which is right if the other values are orthogonal to that
    subspace. If the rows of ``others`` span them it is oblique, [A 0][A B]⁺c / share, and the
    two subspaces need only be independent.
    """
    output = as_floats("output", output, "..., width")
    share = check_number("share", share, least=1e-12, most=1)
    own = both = _directions("span", span, output.shape[-1])
    if others is not None:
        rest, rank = _directions("others", others, output.shape[-1]), np.linalg.matrix_rank
        both = np.concatenate([own, rest])
        if rank(both) < rank(own) + rank(rest):
            raise WordkinError(
                "span and others share a direction, so no projection can tell their values "
                "apart. Give subspaces that meet only at zero."
            )
    return output @ linalg.pinv(both)[:, : len(own)] @ own / share


def _directions(name: str, rows: ArrayLike, width: int) -> Floats:
    rows = np.atleast_2d(as_floats(name, rows, "..., width"))
    if rows.shape[1:] != (width,):
        raise WordkinError(
            f"{name} must hold vectors of the output's width, {width}, as its rows; "
            f"got shape {rows.shape}."
        )
    return unit_rows(rows)
