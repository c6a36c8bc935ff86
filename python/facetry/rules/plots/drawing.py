"""Draws a view with matplotlib."""

import os
import textwrap
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import color_sequences
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from facetry import exact
from facetry.errors import InputError
from facetry.files import replacing
from facetry.rules.decision import Decision, Seen
from facetry.rules.exports.python import Expression
from facetry.rules.formulas import substitute
from facetry.rules.plots.view import NO_RULE, UNKNOWN, Slice, View, holds, regions
from facetry.rules.terms import Shape, variables_in
from facetry.space import Codes, Number, Variable
from facetry.space.columns import integer_array

#: Blue and orange come first, which colour-blind readers can tell apart.
_COLOURS = [to_rgb(colour) for colour in color_sequences["tab10"]]
_MARKERS = "oxs^Dv+*PX"
_GREY = (0.45, 0.45, 0.45)
_TINT = 0.22
_MOST_TICKS = 30


class _Scale:
    """Places codes along an axis. Values that floats cannot tell apart, or hold, are shifted or scaled."""

    def __init__(self, variable: Variable, low: int, high: int) -> None:
        self._variable, self._low, self._high = variable, low, high
        self._number = variable if isinstance(variable, Number) else Number(variable.name)
        start, width = self._number.value(low), (high - low + 1) * self._number.step
        self._origin = start if abs(start) > 10**9 * width else 0
        digits = len(exact.text(width.numerator)) - len(exact.text(width.denominator))
        self._power = digits if abs(digits) > 100 else 0
        self._unit = exact.ratio(10 ** max(self._power, 0), 10 ** max(-self._power, 0))

    def place(self, codes: Sequence[Any]) -> NDArray[np.float64]:
        return np.array([float(exact.ratio(self._number.value(c) - self._origin, self._unit)) for c in codes])

    def edges(self, codes: Sequence[int]) -> NDArray[np.float64]:
        """The borders of the cells around increasing codes."""
        pairs = zip([codes[0] - 1, *codes], [*codes, codes[-1] + 1], strict=True)
        return self.place([exact.ratio(before + after, 2) for before, after in pairs])

    def mark(self, axis: Axis) -> None:
        name, origin = self._variable.name, _short(exact.text(abs(self._origin)), 40)
        if self._origin:
            name = f"({name} {'-' if self._origin > 0 else '+'} {origin})"
        axis.set_label_text(f"{name} / 1e{self._power}" if self._power else name, parse_math=False)
        if not isinstance(self._variable, Number):
            codes = range(self._low, self._high + 1, (self._high - self._low) // _MOST_TICKS + 1)
            labels = [_short(str(self._variable.decode(code)), 20) for code in codes]
            slanted = axis.axis_name == "x" and sum(map(len, labels)) > 30  # type: ignore[attr-defined]
            style = {"rotation": 45, "ha": "right"} if slanted else {}
            axis.set_ticks(codes, labels, parse_math=False, **style)  # type: ignore[arg-type]
        elif not self._variable.places and not self._power:
            axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True))


def _short(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[: width - 1]}…"


class _Picture:
    """The panels of one view, and the entries of their legend."""

    def __init__(self, decision: Decision, view: View, points: Mapping[Codes, int]) -> None:
        self._decision, self._view = decision, view
        self._points = integer_array(list(points)).reshape(len(points), len(decision.space))
        self._labels = np.array(list(points.values()), dtype=int)
        self._scales = [_Scale(decision.space.variables[index], *view.ranges[index]) for index in view.axes]
        self._samples = view.samples()
        self._names = {number: str(label) for number, label in enumerate(decision.shapes)} | {NO_RULE: "none"}
        if None in decision.shapes:
            self._names = {0: "true", NO_RULE: "false"}
        self._names[UNKNOWN] = "outside the assumption"
        self._filled: set[int] = set()
        self._marked: set[int] = set()
        self._dashed = False
        self.drawn = 0

    def _style(self, number: int) -> tuple[tuple[float, float, float], str]:
        if number == NO_RULE and None in self._decision.shapes:
            number = 1
        return (_GREY, ".") if number < 0 else (_COLOURS[number % len(_COLOURS)], _MARKERS[number % 9])

    def _tint(self, number: int) -> tuple[float, float, float]:
        red, green, blue = (1 - _TINT * (1 - part) for part in self._style(number)[0])
        return red, green, blue

    def panel(self, ax: Axes, plane: Slice) -> None:
        pixels = self._view.pixels(plane, self._samples)
        numbers = regions(self._decision, pixels).reshape(-1, len(self._samples[0]))
        edges = [scale.edges(codes) for scale, codes in zip(self._scales, self._samples, strict=True)]
        across, up = edges[0], edges[1] if len(edges) == 2 else np.array([0.0, 1.0])
        self._filled.update(np.unique(numbers).tolist())
        tints = np.array([self._tint(number) for number in range(UNKNOWN, len(self._decision.shapes))])
        ax.pcolormesh(across, up, tints[numbers - UNKNOWN], rasterized=True)
        ax.plot(*_borders(numbers, across, up), color="0.15", linewidth=0.9, solid_capstyle="projecting")
        for shape in self._decision.shapes.values():
            self._equations(ax, shape, pixels, across, up)
        self._scatter(ax, plane)
        ax.set(xlim=across[[0, -1]], ylim=up[[0, -1]])
        ax.set_yticks([]) if len(edges) == 1 else self._scales[1].mark(ax.yaxis)
        self._scales[0].mark(ax.xaxis)
        space = self._decision.space
        pinned = [index for index in sorted(self._view.uses) if index not in self._view.axes]
        values = [f"{space.names[i]}={space.variables[i].decode(plane.anchor[i])}" for i in pinned]
        ax.set_title(textwrap.fill(", ".join(values), 48, max_lines=3), fontsize="small", parse_math=False)

    def _equations(
        self, ax: Axes, shape: Shape, pixels: list[NDArray[Any]], across: NDArray[Any], up: NDArray[Any]
    ) -> None:
        """A slanted or curved equation falls between the pixels, so it is dashed in where it matters."""
        atoms, formula = shape
        ranges = [self._view.ranges[index] for index in self._view.axes]
        if (
            len(up) < 3
            or len(across) < 3
            or all(map(lambda r, s: r[1] - r[0] < len(s), ranges, self._samples))
        ):
            return
        for place, (products, relation, bound) in enumerate(atoms):
            plain = all(isinstance(term, int) for _, monomial in products for term in monomial)
            if relation != "==" or not plain or len(set(variables_in(products))) < 2:  # type: ignore[arg-type]
                continue
            cases = [substitute(formula, lambda i, v=v, p=place: v if i == p else i) for v in (True, False)]  # type: ignore[misc]
            matters = holds((atoms, ("xor", *cases)), pixels)
            above = holds(([(products, ">=", bound)], 0), pixels)
            if len(np.unique(above[matters])) == 2:
                sides: NDArray[Any] = np.ma.array(above, float, mask=~matters).reshape(len(up) - 1, -1)
                centres = [(ends[1:] + ends[:-1]) / 2 for ends in (across, up)]
                ax.contour(*centres, sides, [0.5], colors="0.15", linewidths=0.9, linestyles="dashed")
                self._dashed = True

    def _scatter(self, ax: Axes, plane: Slice) -> None:
        """A point off the slice is shown if it is in its band, and the rules see no difference."""
        points, view = self._points, self._view
        if not len(points):
            return
        near = regions(self._decision, list(points.T)) == regions(
            self._decision, view.projected(plane, points)
        )
        for index, low, high in [(i, *view.ranges[i]) for i in view.axes] + [*filter(None, [plane.band])]:
            near &= (low <= points[:, index]) & (points[:, index] <= high)
        self.drawn += int(near.sum())
        size = float(np.clip(9000 / (near.sum() + 1), 5, 22))
        for number in np.unique(self._labels[near]).tolist():
            chosen, (colour, marker) = points[near & (self._labels == number)], self._style(number)
            places = [s.place(chosen[:, i].tolist()) for s, i in zip(self._scales, view.axes, strict=True)]
            up = places[1] if len(places) == 2 else np.full(len(chosen), 0.5)
            width = 0.9 if marker in "x+" else 0
            ax.scatter(
                places[0], up, size, color=colour, marker=marker, linewidths=width, zorder=3, clip_on=False
            )
            self._marked.add(number)

    def legend(self) -> tuple[list[Any], list[str]]:
        numbers = [number for number in self._names if number in self._filled | self._marked]
        handles: list[Any] = []
        for number in numbers:
            colour, marker = self._style(number)
            dot = Line2D([], [], color=colour, marker=marker * (number in self._marked), markersize=5, ls="")
            handles.append((Patch(color=self._tint(number)), dot))
        if self._dashed:
            handles.append(Line2D([], [], color="0.15", linewidth=0.9, linestyle="dashed"))
        return handles, [_short(self._names[number], 30) for number in numbers] + ["equation"] * self._dashed


def _borders(numbers: NDArray[Any], across: NDArray[Any], up: NDArray[Any]) -> NDArray[np.float64]:
    """The x and y of one broken line along every edge between two cells that differ."""
    row, column = np.nonzero(numbers[:, 1:] != numbers[:, :-1])
    upright = [[across[column + 1]] * 2, [up[row], up[row + 1]]]
    row, column = np.nonzero(numbers[1:] != numbers[:-1])
    level = [[across[column], across[column + 1]], [up[row + 1]] * 2]
    ends = np.concatenate([upright, level], axis=2)
    if ends.shape[2] > max(numbers.size // 10, 10_000):  # so fine a pattern would be all border
        ends = ends[:, :, :0]
    return np.concatenate([ends, np.full_like(ends[:, :1], np.nan)], axis=1).transpose(0, 2, 1).reshape(2, -1)


def _numbered(seen: Sequence[Seen | None]) -> dict[Codes, int]:
    """Each point with the number of the rule that it is a true example of."""
    points: dict[Codes, int] = {}
    for number, each in enumerate(seen):
        for point, label in zip(each.points, each.labels, strict=True) if each else ():
            if label:
                points[point] = number
            elif len(seen) == 1:
                points.setdefault(point, NO_RULE)
    return points


def draw(
    decision: Decision,
    seen: Sequence[Seen | None],
    names: Sequence[str | None],
    at: Mapping[str, Any],
    limits: Mapping[str, Any],
    canvas: Axes | Callable[..., Figure],
) -> Axes:
    """Draws on the given axes, or on a figure that `canvas` makes; returns the first axes."""
    points = _numbered(seen)
    view = View(decision, list(points), names, at, limits, panels=not isinstance(canvas, Axes))
    picture, count = _Picture(decision, view, points), len(view.slices)
    if isinstance(canvas, Axes):
        axes = [canvas]
    else:
        size = 7.2 if count == 1 else 4 * count, 2.6 if len(view.axes) == 1 else 5.6 if count == 1 else 4.8
        axes = list(
            canvas(figsize=size, layout="constrained").subplots(1, count, squeeze=False, sharey=True)[0]
        )
    for ax, plane in zip(axes, view.slices, strict=True):
        picture.panel(ax, plane)
        if count > 1:
            ax.label_outer()
    handles, labels = picture.legend()
    title = None
    if picture.drawn and (first := next(filter(None, seen))):
        share = f"{picture.drawn:,} of " * (picture.drawn < first.total)
        title = f"{share}{first.total:,} {first.noun}"
        title += ", moved onto the slices" * bool(view.uses.keys() - view.axes)
    style: dict[str, Any] = {"title": title, "fontsize": "small", "title_fontsize": "small"}
    if isinstance(canvas, Axes):
        legend = canvas.legend(handles, labels, loc="upper right", **style)
    else:
        figure = axes[0].figure
        legend = figure.legend(handles, labels, loc="outside lower center", ncols=6, frameon=False, **style)
        if None in decision.shapes:
            text = Expression(decision.space).write(*decision.shapes[None])
            heading = textwrap.fill(text, int(11 * size[0]), max_lines=4, placeholder=" …")
            figure.suptitle(heading, family="monospace", fontsize=9.5, parse_math=False)
    for entry in legend.get_texts():
        entry.set_parse_math(False)
    return axes[0]


def file_format(path: str | os.PathLike[str]) -> str:
    """The kind of picture that a file's name asks for."""
    kind, known = Path(path).suffix.lower().removeprefix("."), ("png", "svg", "pdf", "jpg", "jpeg", "webp")
    if kind not in known:
        raise InputError(f"the name of the picture {path} must end in one of .{', .'.join(known)}")
    return kind


def write(path: str | os.PathLike[str], decision: Decision, seen: Sequence[Seen | None]) -> None:
    """Saves the default view, with no window and no global state."""
    figure = draw(decision, seen, (None, None), {}, {}, Figure).figure
    assert isinstance(figure, Figure)
    with replacing(path) as file:
        figure.savefig(file, format=file_format(path), dpi=150)
