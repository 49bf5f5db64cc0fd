"""One look for every figure, and alt text for each."""

import base64
import io
from collections.abc import Sequence
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from coursework.output import emit

# Paul Tol's "muted" and Okabe and Ito's palettes, which colour-blind readers can tell apart.
COLOURS = "#0072B2 #D55E00 #009E73 #CC79A7 #E69F00 #56B4E9 #332288 #999933 #882255 #555555"

matplotlib.style.use(
    {
        "axes.prop_cycle": cycler(color=COLOURS.split()),
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlesize": 10.5,
        "font.size": 9.5,
        "legend.frameon": False,
    }
)


def panels(columns: int = 1, rows: int = 1, *, height: float = 3.2, **options: Any) -> Any:
    """A page-wide figure and its axes, like `pyplot.subplots`."""
    figure = Figure(figsize=(8.4, height), layout="constrained", facecolor="white")
    return figure, figure.subplots(rows, columns, **options)


def show(figure: Figure, alt: str) -> None:
    """Display a figure, with a description for those who cannot see it."""
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=120, bbox_inches="tight", metadata={"Software": None})
    bundle = {"image/png": base64.b64encode(png.getvalue()).decode(), "text/plain": alt}
    emit(bundle, metadata={"image/png": {"alt": alt}})


def gallery(
    images: np.ndarray,
    alt: str,
    *,
    columns: int = 10,
    titles: Sequence[str] = (),
    row_labels: Sequence[str] = (),
    limits: tuple[float | None, float | None] = (None, None),
) -> None:
    """Show colour or grey images in rows, with optional captions above and beside them."""
    rows = -(-len(images) // columns)
    captions = sum(title.count("\n") + 1 for title in titles[::columns])
    figure, axes = panels(columns, rows, height=rows * 8 / columns + 0.16 * captions, squeeze=False)
    for ax in axes.flat:
        ax.set(xticks=[], yticks=[], frame_on=False)
    for ax, image in zip(axes.flat, images, strict=False):
        ax.imshow(image, cmap="gray_r", interpolation="nearest", clim=limits)
    for ax, title in zip(axes.flat, titles, strict=False):
        ax.set_title(title, fontsize=8, pad=3)
    for ax, label in zip(axes[:, 0], row_labels, strict=False):
        ax.set_ylabel(label, fontsize=8)
    show(figure, alt)


def heat_map(ax: Axes, values: np.ndarray, names: Sequence[str], **colours: Any) -> None:
    """A square matrix of fractions, each written in its cell as a whole percentage."""
    image = ax.imshow(values, **colours)
    for (row, column), value in np.ndenumerate(values):
        dark = sum(image.to_rgba(np.array(value))[:3]) < 1.5
        style: dict[str, Any] = {"color": "white" if dark else "black", "size": 7}
        ax.text(column, row, str(round(100 * value)), ha="center", va="center", **style)
    ax.set_xticks(range(len(names)), names, rotation=60, ha="right", rotation_mode="anchor")
    ax.set_yticks(range(len(names)), names)
