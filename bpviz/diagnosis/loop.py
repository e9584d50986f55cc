"""The report on a training loop: what its updates really are, or what is wrong with them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, product
from typing import NamedTuple

import numpy as np

from bpviz.diagnosis import rules, slips
from bpviz.diagnosis.costs import network_words, unit_choices
from bpviz.diagnosis.factors import NEAR, in_order, scale_slip
from bpviz.diagnosis.layouts import Layout
from bpviz.diagnosis.report import Block, Report, say
from bpviz.diagnosis.rules import Rule, Updates
from bpviz.diagnosis.verdict import where_wrong
from bpviz.engine.arrays import Array, allow_overflow
from bpviz.engine.network import Network
from bpviz.runs.size import work_per_row
from bpviz.text import Message

MAX_JUDGED = 30
WORK = 5e7  # multiplications, for one pass over the judged updates; there may be two hundred passes
EXACT, SINGLE, LOOSE = 1e-6, 2e-4, 3e-3  # how far a change may be off, as a share: in float64, in float32, and at most


class Finding(NamedTuple):
    """The verdict's key, and all else that was found."""

    verdict: str
    rule: Rule | None = None
    mistakes: tuple[str, ...] = ()
    wrong: tuple[str, ...] = ()
    words: Sequence[Block] = ()
    judged: int = 0  # updates


class Loop:
    """A loop's first updates. `points` has the parameters before each batch, and after the last."""

    def __init__(
        self,
        layout: Layout,
        net: Network,
        loss: str,
        points: Array,
        batches: Sequence[tuple[Array, Array]],
        adam: tuple[Array, Array, int],
        single: bool,
        rows: int,
    ) -> None:
        self.rows = rows
        count = int(np.clip(WORK / (work_per_row(net) * (len(batches[0][0]) + 30)), 4, MAX_JUDGED))
        self.layout, self.net, self.loss, self.single = layout, net, loss, single
        self.batches, self.points = batches[:count], points[: count + 1]
        self.blocks, changes = layout.blocks(), np.diff(self.points, axis=0)
        sizes = np.array([len(x) / len(batches[0][0]) for x, _ in self.batches])
        self.all = Updates(self.points[:-1], changes, changes, self.blocks, sizes, adam)
        self.moving = np.isin(self.blocks, self.blocks[changes.any(axis=0)]) & (self.blocks != "")
        self.updates = self._allowing(SINGLE if single else EXACT)

    def gradients(self, slip: slips.Slip | None = None, net: Network | None = None, loss: str = "") -> Array:
        """Each batch's, with a slip or for another network. ValueError if the slip cannot be made."""
        nets = [(net or self.net).roll(point) for point in self.points]
        pairs = zip(nets, self.batches, nets[1:], strict=False)
        return np.array([slips.gradient(one, *batch, loss or self.loss, slip, after) for one, batch, after in pairs])

    @allow_overflow()
    def examine(self, units_known: bool) -> Finding:
        """The right rules are tried first, and the looser of them last, so that none covers for a slip."""
        right = self.gradients()
        felt = self.blocks[abs(right).max(axis=0) > 1e-3 * abs(right).max()]
        frozen = in_order(name for name in felt if name not in self.blocks[self.moving])
        if abs(right).max() < 1e-12:
            return Finding("unmeasured", words=[say("loop.no_gradient")])
        if not self.moving.any():
            return Finding("wrong", None, (), frozen, [say("loop.still")])
        if np.linalg.norm(self.updates.allowed) > 0.1 * np.linalg.norm(self.updates.changes):
            return Finding("unmeasured", words=[say("loop.too_small")])
        found = self._right(right) or self._other_network(units_known) or self._slip(right) or self._scaled(right)
        found = found or self._nearly_right(right) or self._unexplained(right[:, self.moving])
        if found.rule and found.rule.rate < 0:
            found = found._replace(verdict="wrong", mistakes=(*found.mistakes, "sign_flipped"), wrong=in_order(felt))
        if frozen:
            name, _ = scale_slip(dict.fromkeys(frozen, 0.0), 0, self.layout.sizes, False)
            wrong = in_order([*found.wrong, *frozen])
            # A softmax's errors add up to 0, so biases that share their sum never move either.
            either = self.net.output == "softmax" and frozen == (f"b{len(self.net.weights)}",)
            words = [say("either"), *slips.explained([name, "bias_shared"])] * (either and not found.mistakes)
            names = found.mistakes if either else (name, *found.mistakes)
            found = found._replace(verdict="wrong", mistakes=names, wrong=wrong, words=[*found.words, *words])
        alike = not np.ptp(self.net.roll(self.points[0]).weights[0], axis=1).any() and self.layout.sizes[1:-1][:1] > (
            1,
        )
        return found._replace(words=[*found.words, *[say("loop.alike")] * alike])

    def _allowing(self, share: float) -> Updates:
        changes, sizes = self.all.changes, np.empty_like(self.all.changes)
        for name in set(self.blocks):
            sizes[:, self.blocks == name] = abs(changes[:, self.blocks == name]).max(axis=1, keepdims=True)
        rounding = abs(self.points[1:]) * (1.2e-7 if self.single else 1e-15)
        allowed = share * (sizes + 0.01 * abs(changes).max(axis=1, keepdims=True)) + rounding + 1e-30
        return self.all._replace(allowed=allowed).only(self.moving)

    def _rule(self, gradients: Array, thorough: bool = False) -> Rule | None:
        return rules.fitting(self.updates, rules.forms(self.updates, gradients[:, self.moving], thorough))

    def _right(self, right: Array) -> Finding | None:
        rule = self._rule(right, thorough=True)
        if not rule and any(unit.shape == "kinked" for unit in self.net.activations):
            rule = self._rule(self.gradients(slips.AT_THE_KINK), thorough=True)
        rule = rule or rules.fitting(self.updates, rules.with_decay_inside(self.updates, right[:, self.moving]))
        return rule and Finding("right", rule)

    def _other_network(self, units_known: bool) -> Finding | None:
        count, kinds = len(self.net.kinds) - 1, self.net.kinds
        choices = [kinds[:-1], *(() if units_known else unit_choices(count, False) + unit_choices(count, count == 2))]
        for hidden, (output, loss) in product(dict.fromkeys(choices), slips.ENDS):
            net = self.layout.network((*hidden, output))
            if (output != "softmax" or net.layers[-1] > 1) and (
                rule := self._rule(self.gradients(None, net, loss), hidden == kinds[:-1])
            ):
                meant, found = network_words(kinds, self.loss), network_words(net.kinds, loss)
                slope = net.kinds == kinds and [say(f"loop.slope_{loss}")]
                return Finding(
                    "other", rule, words=[say("loop.other_network", meant=meant, found=found), *(slope or ())]
                )
        return None

    def _variants(self, right: Array) -> Iterator[tuple[str, Array]]:
        yield "gradients_not_cleared", right.cumsum(axis=0)
        epochs = np.cumsum([0, *(len(x) for x, _ in self.batches[:-1])]) // self.rows
        yield "gradients_not_cleared", np.vstack([right[epochs == one].cumsum(axis=0) for one in np.unique(epochs)])
        if self.layout.sizes[-1] == 1:
            means = [
                (self.net.roll(point), x, 0 * y + y.mean())
                for point, (x, y) in zip(self.points, self.batches, strict=False)
            ]
            yield "targets_broadcast", np.array([slips.gradient(*one, self.loss) for one in means])
        for slip in slips.placed(len(self.net.weights)):
            with suppress(ValueError):
                yield slip.name, self.gradients(slip)

    def _slip(self, right: Array) -> Finding | None:
        for name, gradients in self._variants(right):
            differs = abs(gradients - right).max(axis=0) > 1e-9 * abs(right).max()
            if differs.any() and (rule := self._rule(gradients)):
                endless = name == "gradients_not_cleared" and rule.name == "descent"  # which is a momentum of 1
                return Finding(
                    "wrong", rule._replace(momentum=1.0) if endless else rule, (name,), in_order(self.blocks[differs])
                )
        return None

    def _scaled(self, right: Array) -> Finding | None:
        """Each block may have a rate of its own. The weights' most common one is taken as the one that was meant."""
        updates, names = self.updates, in_order(self.updates.blocks)
        for form in rules.forms(updates, right[:, self.moving], thorough=False):
            terms = form.terms | {name: form.terms["rate"] * (updates.blocks == name) for name in names}
            del terms["rate"]
            fit = rules.solve(updates, terms, slice(form.first, None), form.slack)
            rates = [fit.factors[name] for name in reversed(names) if name[0] == "W"] or [fit.factors[names[0]]]
            usual = max(
                rates, key=lambda rate: (rate > 0, np.isclose([fit.factors[name] for name in names], rate, NEAR).sum())
            )
            off = {
                name: fit.factors[name] / usual for name in names if usual and abs(fit.factors[name] / usual - 1) > NEAR
            }
            if off and not fit.wrong(updates.blocks) and (rule := form.rule(fit.factors | {"rate": usual})):
                name, words = scale_slip(off, len(self.batches[0][0]), self.layout.sizes, False)
                return Finding("wrong", rule, (name,) * bool(name), in_order(off), words)
        return None

    def _nearly_right(self, right: Array) -> Finding | None:
        gradients, loose = right[:, self.moving], self._allowing(LOOSE)
        rule = rules.scheduled(self.updates, rules.forms(self.updates, gradients, thorough=True))
        rule = rule or rules.fitting(loose, rules.forms(loose, gradients, thorough=False))
        if rule and rule.restarts:
            return Finding("wrong", rule, ("momentum_reset",))
        return rule and Finding("right", rule)

    def _unexplained(self, right: Array) -> Finding:
        """If the output layer follows some rule, the other layers are held against that."""
        updates = self.updates
        last = np.isin(updates.blocks, [f"{letter}{len(self.net.weights)}" for letter in "Wb"])
        forms = rules.forms(updates, right, False), rules.forms(updates.only(last), right[:, last], False)
        for form, part in zip(*forms, strict=True) if last.any() else ():
            fit = rules.solve(updates.only(last), part.terms, slice(form.first, None), part.slack)
            if not fit.wrong(updates.blocks[last]) and (rule := form.rule(fit.factors)):
                made = sum(factor * form.terms[name] for name, factor in fit.factors.items())
                misses = ((made - updates.changes) / (updates.allowed + form.slack))[form.first :]
                wrong = in_order(rules.Fit({}, (misses**2).mean(axis=0)).wrong(updates.blocks))
                return Finding("wrong", rule, (), wrong, [say("no_name")])
        clear = abs(right[0]) > 1e-3 * abs(right[0]).max()
        downhill = (updates.changes[0, clear] * right[0, clear] < 0).all()
        return Finding("unexplained", words=[say("loop.first_downhill" if downhill else "loop.unknown")])


def rule_words(rule: Rule) -> Message:
    """Such as "descent with rate 0.1 and momentum 0.9"."""
    words = Message(f"diagnose.rule.{rule.name}", rate=abs(rule.rate), momentum=rule.momentum)
    for name, size in (("decay", rule.decay), ("l1", rule.l1)):
        words = Message(f"diagnose.rule.with_{name}", rule=words, size=size) if size > 0 else words
    return Message("diagnose.rule.changing", rule=words, last=rule.rates[-1]) if rule.rates else words


def report_of(found: Finding, layout: Layout) -> Report:
    """In words."""
    rule = found.rule
    described = (
        [say("loop.does" if found.verdict in ("right", "other") else "loop.apart", rule=rule_words(rule))]
        if rule
        else []
    )
    unusual = bool(rule and (rule.rates or rule.name == "uncorrected"))
    blocks = chain(
        [say("loop.gradients_right" if found.verdict == "right" and unusual else f"loop.{found.verdict}", "verdict")],
        where_wrong(found.wrong, layout) if found.wrong else (),
        slips.explained(found.mistakes),
        found.words,
        described,
        [say("loop.as_meant")] * unusual,
        [say("loop.judged", count=found.judged)] * bool(found.judged),
        [layout.stated()],
    )
    figures = {"rate": abs(rule.rate), "momentum": rule.momentum} if rule else {}
    places = np.flatnonzero(np.isin(layout.blocks(), found.wrong))
    return Report(found.verdict == "right", list(blocks), found.mistakes, found.wrong, places, None, **figures)
