"""The textbook's four tables for one update: lists in Han & Kamber's notation, and matrices in the others."""

from collections.abc import Sequence
from typing import NamedTuple

from bpviz.engine.arrays import Array
from bpviz.equations.formula import write
from bpviz.equations.working import Param, Working, entry
from bpviz.text import t

SECTIONS = ("given", "forward", "errors", "new")


class Value(NamedTuple):
    """A number in a table. One with a key is a result, which an exercise leaves blank.

    A key is Han & Kamber's symbol in plain letters, in either notation: I4, O4, Err4, w14 or θ4.
    """

    number: float
    key: str = ""
    small: bool = False  # an error or a change, which must not be rounded to 0

    def text(self, places: int, blank: bool) -> str:
        """The number as a cell shows it: a result to `places` decimals, or empty if results are left `blank`.

        A result that would round to 0 or be very long gets an exponent. A given value keeps more digits, so that the
        results follow from it.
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
    """A caption, a header, and rows that each start with their heading."""

    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]


class Tables:
    """The tables of one update, for the `drawn` units of each layer or else for all units."""

    def __init__(self, work: Working, drawn: Sequence[range] | None = None) -> None:
        self.work, self.drawn = work, drawn or [range(size) for size in work.layers]
        self.units = [(layer, unit) for layer in range(1, work.output_layer + 1) for unit in self.drawn[layer]]

    def sections(self) -> dict[str, list[Table]]:
        """The tables of each of `SECTIONS`."""
        layout = {"han-kamber": self._han_kamber_tables, "ng": self._ng_tables, "modern": self._modern_tables}[
            self.work.notation
        ]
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

    def _han_kamber_tables(self) -> list[list[Table]]:
        work, names = self.work, self.work.names
        unit_j, value = t("table.unit", work.lang), t("table.value", work.lang)
        backwards = sorted((at for at in self.units if at[0] >= work.first_trained), key=lambda at: -at[0])
        given = [
            *(work.output(0, unit) for unit in self.drawn[0]),
            *(work.target(unit) for unit in self.drawn[-1]),
            *map(work.parameter, self._params(range(1, work.output_layer + 1))),
        ]
        signals: list[list[Cell]] = [
            [names.unit(*at), self._signal("I", *at), self._signal("O", *at)] for at in self.units
        ]
        errors: list[list[Cell]] = [[names.unit(*at), self._signal("Err", *at)] for at in backwards]
        new: list[list[Cell]] = [
            [names.parameter(*param), *self._new(param)]
            for param in self._params(range(work.output_layer, work.first_trained - 1, -1))
        ]
        return [
            [Table("", ["", value], [[number.symbol, Value(number.number)] for number in given])],
            [Table("", [unit_j, "I_{j}", "O_{j}"], signals)],
            [Table("", [unit_j, "Err_{j}"], errors)],
            [Table("", ["", t("table.change", work.lang), t("table.new_value", work.lang)], new)],
        ]

    def _ng_tables(self) -> list[list[Table]]:
        work, layers = self.work, range(1, self.work.output_layer + 1)
        inputs = self._vector("A", 0, [Value(value) for value in work.outputs[0][self.drawn[0]]])
        targets = self._vector("Y", work.output_layer, [Value(value) for value in work.targets[self.drawn[-1]]])

        def signals(letter: str, kind: str, layer: int) -> Table:
            return self._vector(letter, layer, [self._signal(kind, layer, unit) for unit in self.drawn[layer]])

        trained = range(work.first_trained, work.output_layer + 1)
        results = (("Δ", work.totals, "Δ"), ("D", work.directions, "D"), ("Θ′", work.after, ""))
        return [
            [
                inputs,
                targets,
                *(self._matrix("Θ" if layer in trained else "c", layer, work.before, None) for layer in layers),
            ],
            [signals(letter, kind, layer) for layer in layers for letter, kind in ("ZI", "AO")],
            [signals("δ", "Err", layer) for layer in reversed(trained)],
            [self._matrix(letter, layer, values, key) for letter, values, key in results for layer in trained],
        ]

    def _modern_tables(self) -> list[list[Table]]:
        work, layers = self.work, range(1, self.work.output_layer + 1)
        trained, one_row = range(work.first_trained, work.output_layer + 1), work.batch_size == 1 and not work.penalty

        def vectors(layer: int, columns: dict[str, list[Value]]) -> Table:
            rows = zip(self._numbers(layer, False), *columns.values(), strict=True)
            return Table("", ["", *columns], list(rows))

        def signals(layer: int, **kinds: str) -> Table:
            values = {kind: [self._signal(kind, layer, unit) for unit in self.drawn[layer]] for kind in kinds}
            return vectors(layer, {f"{letter}^{{({layer})}}": values[kind] for kind, letter in kinds.items()})

        results = ((work.names.gradient("{}", one_row), work.directions, "D"), ("{}′", work.after, ""))
        return [
            [
                vectors(0, {"x": [Value(value) for value in work.outputs[0][self.drawn[0]]]}),
                vectors(work.output_layer, {"y": [Value(value) for value in work.targets[self.drawn[-1]]]}),
                *(self._weights_and_biases("{}", layer, work.before, None) for layer in layers),
            ],
            [signals(layer, I="z", O="a") for layer in layers],
            [signals(layer, Err="∂L/∂z") for layer in reversed(trained)],
            [self._weights_and_biases(name, layer, values, key) for name, values, key in results for layer in trained],
        ]

    def _masks(self) -> list[Table]:
        """The table of dropout masks, if there is dropout."""
        masks = list(filter(None, (self.work.mask(*at) for at in self.units)))
        row: list[Cell] = [t("table.kept", self.work.lang), *(Value(mask.number) for mask in masks)]
        return [Table("", ["", *(mask.symbol for mask in masks)], [row])] if masks else []

    def _states(self, new: bool) -> list[Table]:
        """The method's state for each trainable parameter, before the update or after it."""
        work, trained = self.work, range(self.work.first_trained, self.work.output_layer + 1)
        if not work.is_descent or not work.method.state_names:
            return []
        states = zip(work.method.state_names, work.states[new], strict=True)
        prime = "′" if new else ""
        named = {name + prime: (values, name if new else None) for name, values in states if name != "t"}
        if work.notation != "han-kamber":
            grid = self._matrix if work.notation == "ng" else self._weights_and_biases
            return [grid(name, layer, *named[name]) for name in named for layer in trained]
        params = [param for param in self._params(trained[::-1]) if param[1] is not None or work.trains_biases]
        rows: list[list[Cell]] = [
            [work.names.parameter(*param), *(self._cell(values, param, prefix) for values, prefix in named.values())]
            for param in params
        ]
        return [Table("", ["", *named], rows)]

    def _weights_and_biases(self, name: str, layer: int, values: list[Array], prefix: str | None) -> Table:
        """A table of W, with b as its last column. Braces in `name` are filled with W and with b."""
        work = self.work
        biased = layer >= work.first_trained and (work.has_biases if name.startswith("{}") else work.trains_biases)
        sources: list[int | None] = [*self.drawn[layer - 1], None] if biased else [*self.drawn[layer - 1]]
        letters = ("W" if layer >= work.first_trained else "c", "b")
        weights, bias = (f"{name.format(letter)}^{{({layer})}}" for letter in letters)
        rows: list[list[Cell]] = [
            [str(unit + 1), *(self._cell(values, (layer, source, unit), prefix) for source in sources)]
            for unit in self.drawn[layer]
        ]
        caption = f"{weights}  {work.layers[layer]}×{work.layers[layer - 1]}"
        header = ["", *self._numbers(layer - 1, False)]
        if biased:
            header.append("b" if bias == weights else bias)
        return Table(caption, header, rows)

    def _cell(self, values: list[Array], param: Param, prefix: str | None) -> Value:
        """One parameter's cell. `prefix` begins its key: None for a given value, and "" for a new weight."""
        return Value(entry(values, param), "" if prefix is None else prefix + self._key(param), bool(prefix))

    def _vector(self, letter: str, layer: int, values: list[Value]) -> Table:
        """A table with one row of Ng's A, Z, δ or Y."""
        bias_unit = (
            letter == "A" and self.work.first_trained - 1 <= layer < self.work.output_layer and self.work.has_biases
        )
        name = letter if letter == "Y" else f"{letter}^{{({layer + 1})}}"
        columns = self._numbers(layer, bias_unit)
        caption = (
            f"{f'[1 {name}]' if bias_unit else name}  {self.work.batch_size}×{self.work.layers[layer] + int(bias_unit)}"
        )
        cells = [Value(1.0), *values] if bias_unit else values
        return Table(caption, ["", *columns], [[str(self.work.member + 1), *cells]])

    def _matrix(self, letter: str, layer: int, values: list[Array], prefix: str | None) -> Table:
        """A table shaped like Ng's Θ, with the biases in column 0."""
        work = self.work
        biased = layer >= work.first_trained and (work.has_biases if letter[0] == "Θ" else work.trains_biases)
        sources: list[int | None] = [None, *self.drawn[layer - 1]] if biased else [*self.drawn[layer - 1]]
        rows: list[list[Cell]] = [
            [str(unit + 1), *(self._cell(values, (layer, source, unit), prefix) for source in sources)]
            for unit in self.drawn[layer]
        ]
        caption = f"{letter}^{{({layer})}}  {work.layers[layer]}×{work.layers[layer - 1] + int(biased)}"
        return Table(caption, ["", *self._numbers(layer - 1, biased)], rows)

    def _numbers(self, layer: int, bias_unit: bool) -> list[str]:
        """The numbers of a layer's drawn units, as headings."""
        numbers = [str(unit + 1) for unit in self.drawn[layer]]
        return ["0", *numbers] if bias_unit else numbers

    def _params(self, layers: range) -> list[Param]:
        """The weights of these layers, then their biases, in the book's order."""
        weights = [(on, i, j) for on in layers for i in self.drawn[on - 1] for j in self.drawn[on]]
        biased = [on for on in layers if self.work.has_biases and on >= self.work.first_trained]
        return [*weights, *((on, None, j) for on in biased for j in self.drawn[on])]

    def _number(self, layer: int, unit: int) -> int:
        """A unit's number in Han & Kamber's notation."""
        return sum(self.work.layers[:layer]) + unit + 1

    def _key(self, param: Param) -> str:
        """A parameter's key, such as "w14" or "θ4"."""
        layer, source, unit = param
        j = self._number(layer, unit)
        comma = "," if j > 9 else ""
        return f"θ{j}" if source is None else f"w{self._number(layer - 1, source)}{comma}{j}"

    def _signal(self, kind: str, layer: int, unit: int) -> Value:
        values = {"I": self.work.net_inputs, "O": self.work.outputs, "Err": self.work.errors}[kind]
        return Value(values[layer][unit], f"{kind}{self._number(layer, unit)}", kind == "Err")

    def _new(self, param: Param) -> list[Value]:
        """A parameter's change and its new value."""
        old, new, key = entry(self.work.before, param), entry(self.work.after, param), self._key(param)
        return [Value(new - old, f"Δ{key}", small=True), Value(new, key)]
