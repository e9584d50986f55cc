"""The part of Check in which a student enters the values that they worked out for the update on Step."""

import streamlit as st

from bpviz.app import notices, player
from bpviz.app.server import workers
from bpviz.app.session import Session
from bpviz.explain.grading.by_hand import check_by_hand, slots, symbol
from bpviz.explain.grading.recomputed import Slot
from bpviz.explain.notation import in_unicode
from bpviz.explain.step.working import Working
from bpviz.service.reports import hand_scene, listed_units
from bpviz.service.steps import Position, working_at

_GROUPS = {"forward": ("I", "O"), "errors": ("Err",), "new": ("new",)}


def show(session: Session) -> None:
    """The report, above a box for each result."""
    state = session.state
    descent = workers.SERVICE.run_of(state.experiment).descent
    with st.spinner(session.t("diagnose.page.training")):
        work = _working(session) if descent and not descent.formulas else None
    if work is None or work.net.fixed_layers:
        st.info(notices.plain(session.t("diagnose.page.no_update")))
        session.write_url(state.link())
        return
    shown, step = listed_units(work), work.step
    # Each update keeps its own texts, and each notation its own errors, since their signs differ.
    update = f"hand_{hash(state.experiment.key)}_{step.epoch}_{step.update}_{work.member}"
    keys = {slot: f"{update}_{n}_{work.is_ng and slot.kind == 'Err'}" for n, slot in enumerate(slots(work, shown))}
    with st.container(key="own-hand"):
        with st.container(horizontal=True, vertical_alignment="center"):
            row = int(step.rows[work.member]) + 1
            st.text(session.t("diagnose.page.position", epoch=step.epoch, update=step.update + 1, row=row))
            if st.button(session.t("diagnose.page.to_step")):
                session.go("step", state)
            if st.button(session.t("diagnose.page.clear")):
                st.session_state.update(dict.fromkeys(keys.values(), ""))
        above = st.container()
        texts = _boxes(session, work, keys)
        report, wrong = workers.ask(state.experiment, lambda _: check_by_hand(work, texts))
        if wrong:
            st.html(f"<style>.st-key-{keys[wrong]} {{ --bp-box: dotted; }}</style>")
        if tuple(shown) != work.layers:
            st.caption(session.t("diagnose.page.folded", count=max(shown)))
        with above:
            player.show(
                session, state, "check-hand", lambda *_: hand_scene(work, session.display, report, wrong), state.link
            )


def _working(session: Session) -> Working | None:
    """The update that Step stands on, trained if need be. None if the run ends before any."""
    state = session.state
    update, member, _ = map(int, state.moment["at"].split("."))
    position = Position(max(1, int(state.moment["epoch"])), update, member)
    if not workers.reach(state.experiment, position.epoch).epochs:
        return None
    return workers.ask(state.experiment, lambda request: working_at(request.run, position, session.display))


def _boxes(session: Session, work: Working, keys: dict[Slot, str]) -> dict[Slot, str]:
    texts = {}
    with st.container(key="own-boxes"):
        for column, (group, kinds) in zip(st.columns([4, 2, 6.9]), _GROUPS.items(), strict=True):
            column.caption(session.t(f"diagnose.page.{group}"))
            boxes = column.container(horizontal=True, gap="xsmall")
            for slot in (slot for slot in keys if slot.kind in kinds):
                label = in_unicode(symbol(work, slot))
                texts[slot] = boxes.text_input(label, key=keys[slot], width=66, persist_state="session")[:60]
    return texts
