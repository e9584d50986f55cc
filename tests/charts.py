"""What a user does on a Plotly chart, and reads from it."""

from playwright.sync_api import expect


def drawn(page, name):
    """A chart, once it shows the figure that was last asked for."""
    chart = page.locator(f"[data-testid=bpviz-player] [data-chart={name}]")
    expect(chart).to_have_attribute("data-state", "drawn", timeout=120_000)
    return chart


def traces_of(chart):
    """The traces that Plotly was given."""
    return chart.locator(".bp-plot").evaluate("""(plot) => JSON.parse(
        JSON.stringify(plot.data, (_, value) => ArrayBuffer.isView(value) ? [...value] : value))""")


def x_range(chart):
    return chart.locator(".bp-plot").evaluate("(plot) => plot.layout.xaxis.range")


def point_on(chart, across, down=0.5):
    """A place inside the axes, by shares of their width and their height."""
    area = chart.locator(".nsewdrag").bounding_box()
    return area["x"] + across * area["width"], area["y"] + down * area["height"]


def cursor_share(chart):
    area, cursor = (chart.locator(part).bounding_box() for part in (".nsewdrag", ".bp-cursor"))
    return (cursor["x"] + cursor["width"] / 2 - area["x"]) / area["width"]


def drag_across(chart, start, end):
    mouse = chart.page.mouse
    mouse.move(*point_on(chart, start))
    mouse.down()
    mouse.move(*point_on(chart, end), steps=3)
    mouse.up()
