"""The textbook's four tables for one update: lists in Han & Kamber's notation, and matrices in the others."""

from collections.abc import Sequence
from typing import NamedTuple

from bpviz.engine.arrays import Array
from bpviz.equations.formula import write
from bpviz.equations.working import Place, Working, entry
from bpviz.text import t

SECTIONS = ("given", "forward", "errors", "new")


class Value(NamedTuple):
    """A number in a table. One with a key is a result, which an exercise leaves blank.

    A key is Han & Kamber's symbol in plain letters, in either notation: I4, O4, Err4, w14 or θ4.
    """

    number: float
    key: str = ""
    small: bool = False  # an error or a change, which matters however small it is

    def text(self, places: int, blank: bool) -> str:
        """A result to that many decimal places, unless that would hide it or be absurdly long.

        A given is not rounded so, or the results would no longer follow from it.
        """
        if not self.key:
            return write(self.number, max(7, places + 3))
        if blank:
            return ""
        if not abs(self.number) < 1e9 or (self.small and 0 < abs(self.number) < 10.0**-places):
            return write(self.number, min(places, 3))
        return f"{round(float(self.number), places) + 0.0:.{places}f}".replace("-", "−")


Cell = Value | str


class Table(NamedTuple):
    """Each row starts with its heading."""

    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]


class Tables:
    """The tables of the `drawn` units of each layer, or else of all."""

    def __init__(self, work: Working, drawn: Sequence[range] | None = None) -> None:
        self.work, self.drawn = work, drawn or [range(size) for size in work.layers]
        self.units = [(layer, unit) for layer in range(1, work.last + 1) for unit in self.drawn[layer]]

    def sections(self) -> dict[str, list[Table]]:
        """The tables of each of `SECTIONS`."""
        layout = {"han-kamber": self._lists, "ng": self._matrices, "modern": self._columns}[self.work.notation]
        sections = dict(zip(SECTIONS, layout(), strict=True))
        sections["given"] += [*self._masks(), *self._states(new=False)]
        sections["new"] += self._states(new=True)
        return sections

    def batch(self) -> Table:
        """The inputs and targets of every row of the batch."""
        work = self.work
        header = [
            *(work.names.output(0, i) for i in range(work.layers[0])),
            *map(work.names.target, range(work.layers[-1])),
        ]
        rows = zip(work.batch_outputs[0], work.run.data.y[work.step.rows], strict=True)
        return Table("", ["", *header], [[str(n), *map(Value, (*x, *y))] for n, (x, y) in enumerate(rows, 1)])

    def _lists(self) -> list[list[Table]]:
        work, names = self.work, self.work.names
        unit_j, value = t("table.unit", work.lang), t("table.value", work.lang)
        backwards = sorted((at for at in self.units if at[0] >= work.first), key=lambda at: -at[0])
        given = [
            *(work.output(0, unit) for unit in self.drawn[0]),
            *(work.target(unit) for unit in self.drawn[-1]),
            *map(work.parameter, self._places(range(1, work.last + 1))),
        ]
        signals: list[list[Cell]] = [
            [names.unit(*at), self._signal("I", *at), self._signal("O", *at)] for at in self.units
        ]
        errors: list[list[Cell]] = [[names.unit(*at), self._signal("Err", *at)] for at in backwards]
        new: list[list[Cell]] = [
            [names.parameter(*place), *self._new(place)] for place in self._places(range(work.last, work.first - 1, -1))
        ]
        return [
            [Table("", ["", value], [[number.symbol, Value(number.number)] for number in given])],
            [Table("", [unit_j, "I_{j}", "O_{j}"], signals)],
            [Table("", [unit_j, "Err_{j}"], errors)],
            [Table("", ["", t("table.change", work.lang), t("table.new_value", work.lang)], new)],
        ]

    def _matrices(self) -> list[list[Table]]:
        work, layers = self.work, range(1, self.work.last + 1)
        inputs = self._vector("A", 0, [Value(value) for value in work.outputs[0][self.drawn[0]]])
        targets = self._vector("Y", work.last, [Value(value) for value in work.targets[self.drawn[-1]]])

        def signals(letter: str, kind: str, layer: int) -> Table:
            return self._vector(letter, layer, [self._signal(kind, layer, unit) for unit in self.drawn[layer]])

        learning = range(work.first, work.last + 1)
        made = (("Δ", work.totals, "Δ"), ("D", work.directions, "D"), ("Θ′", work.after, ""))
        return [
            [
                inputs,
                targets,
                *(self._matrix("Θ" if layer in learning else "c", layer, work.before, None) for layer in layers),
            ],
            [signals(letter, kind, layer) for layer in layers for letter, kind in ("ZI", "AO")],
            [signals("δ", "Err", layer) for layer in reversed(learning)],
            [self._matrix(letter, layer, values, key) for letter, values, key in made for layer in learning],
        ]

    def _columns(self) -> list[list[Table]]:
        work, layers = self.work, range(1, self.work.last + 1)
        learning, one_row = range(work.first, work.last + 1), work.size == 1 and not work.penalty

        def vectors(layer: int, columns: dict[str, list[Value]]) -> Table:
            rows = zip(self._numbers(layer, False), *columns.values(), strict=True)
            return Table("", ["", *columns], list(rows))

        def signals(layer: int, **kinds: str) -> Table:
            values = {kind: [self._signal(kind, layer, unit) for unit in self.drawn[layer]] for kind in kinds}
            return vectors(layer, {f"{letter}^{{({layer})}}": values[kind] for kind, letter in kinds.items()})

        made = ((work.names.gradient("{}", one_row), work.directions, "D"), ("{}′", work.after, ""))
        return [
            [
                vectors(0, {"x": [Value(value) for value in work.outputs[0][self.drawn[0]]]}),
                vectors(work.last, {"y": [Value(value) for value in work.targets[self.drawn[-1]]]}),
                *(self._weights_and_biases("{}", layer, work.before, None) for layer in layers),
            ],
            [signals(layer, I="z", O="a") for layer in layers],
            [signals(layer, Err="∂L/∂z") for layer in reversed(learning)],
            [self._weights_and_biases(name, layer, values, key) for name, values, key in made for layer in learning],
        ]

    def _masks(self) -> list[Table]:
        masks = list(filter(None, (self.work.mask(*at) for at in self.units)))
        row: list[Cell] = [t("table.kept", self.work.lang), *(Value(mask.number) for mask in masks)]
        return [Table("", ["", *(mask.symbol for mask in masks)], [row])] if masks else []

    def _states(self, new: bool) -> list[Table]:
        """What the method remembers of each parameter that moves, laid out as the parameters are."""
        work, learning = self.work, range(self.work.first, self.work.last + 1)
        if not work.by_rows or not work.method.state_names:
            return []
        states = zip(work.method.state_names, work.states[new], strict=True)
        named = {name + "′" * new: (values, name if new else None) for name, values in states if name != "t"}
        if work.notation != "han-kamber":
            grid = self._matrix if work.notation == "ng" else self._weights_and_biases
            return [grid(name, layer, *named[name]) for name in named for layer in learning]
        moving = [place for place in self._places(learning[::-1]) if place[1] is not None or work.biases_move]
        rows: list[list[Cell]] = [
            [work.names.parameter(*place), *(self._cell(values, place, prefix) for values, prefix in named.values())]
            for place in moving
        ]
        return [Table("", ["", *named], rows)]

    def _weights_and_biases(self, name: str, layer: int, values: list[Array], prefix: str | None) -> Table:
        """W, with b as its last column. A name with braces stands for both, with W or b in their place."""
        work = self.work
        biased = layer >= work.first and (work.has_biases if name.startswith("{}") else work.biases_move)
        sources: list[int | None] = [*self.drawn[layer - 1], *[None] * biased]
        weights, bias = (f"{name.format(letter)}^{{({layer})}}" for letter in ("cW"[layer >= work.first], "b"))
        rows: list[list[Cell]] = [
            [str(unit + 1), *(self._cell(values, (layer, source, unit), prefix) for source in sources)]
            for unit in self.drawn[layer]
        ]
        caption = f"{weights}  {work.layers[layer]}×{work.layers[layer - 1]}"
        return Table(
            caption, ["", *self._numbers(layer - 1, False), *["b" if bias == weights else bias] * biased], rows
        )

    def _cell(self, values: list[Array], place: Place, prefix: str | None) -> Value:
        """A given has no prefix, and a new weight an empty one."""
        return Value(entry(values, place), "" if prefix is None else prefix + self._key(place), bool(prefix))

    def _vector(self, letter: str, layer: int, values: list[Value]) -> Table:
        bias_unit = letter == "A" and self.work.first - 1 <= layer < self.work.last and self.work.has_biases
        name = letter if letter == "Y" else f"{letter}^{{({layer + 1})}}"
        columns = self._numbers(layer, bias_unit)
        caption = f"{f'[1 {name}]' if bias_unit else name}  {self.work.size}×{self.work.layers[layer] + bias_unit}"
        return Table(caption, ["", *columns], [[str(self.work.member + 1), *[Value(1.0)] * bias_unit, *values]])

    def _matrix(self, letter: str, layer: int, values: list[Array], prefix: str | None) -> Table:
        work = self.work
        biased = layer >= work.first and (work.has_biases if letter[0] == "Θ" else work.biases_move)
        sources: list[int | None] = [*[None] * biased, *self.drawn[layer - 1]]
        rows: list[list[Cell]] = [
            [str(unit + 1), *(self._cell(values, (layer, source, unit), prefix) for source in sources)]
            for unit in self.drawn[layer]
        ]
        caption = f"{letter}^{{({layer})}}  {work.layers[layer]}×{work.layers[layer - 1] + biased}"
        return Table(caption, ["", *self._numbers(layer - 1, biased)], rows)

    def _numbers(self, layer: int, bias_unit: bool) -> list[str]:
        return ["0"] * bias_unit + [str(unit + 1) for unit in self.drawn[layer]]

    def _places(self, layers: range) -> list[Place]:
        """The weights of these layers, then their biases, as the book lists them."""
        weights = [(on, i, j) for on in layers for i in self.drawn[on - 1] for j in self.drawn[on]]
        biased = [on for on in layers if self.work.has_biases and on >= self.work.first]
        return [*weights, *((on, None, j) for on in biased for j in self.drawn[on])]

    def _number(self, layer: int, unit: int) -> int:
        return sum(self.work.layers[:layer]) + unit + 1

    def _key(self, place: Place) -> str:
        layer, source, unit = place
        j = self._number(layer, unit)
        return f"θ{j}" if source is None else f"w{self._number(layer - 1, source)}{',' * (j > 9)}{j}"

    def _signal(self, kind: str, layer: int, unit: int) -> Value:
        values = {"I": self.work.net_inputs, "O": self.work.outputs, "Err": self.work.errors}[kind]
        return Value(values[layer][unit], f"{kind}{self._number(layer, unit)}", kind == "Err")

    def _new(self, place: Place) -> list[Value]:
        old, new, key = entry(self.work.before, place), entry(self.work.after, place), self._key(place)
        return [Value(new - old, f"Δ{key}", small=True), Value(new, key)]
