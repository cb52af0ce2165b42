"""Draws the core figures as SVG: a panel of bars for each, on a linear scale from zero."""

from html import escape

from catalogue import ALL_PEERS
from report import FLOOR, figure, three_digits
from targets import SAFE_ROWS
from workloads import FIGURES

COLOURS = {FLOOR: "#8c959f", "seepient": "#0b62d6", "seepient-python": "#6aa7f2"}
PEER_COLOUR, INK = "#d98324", "#1f2328"
NAME_WIDTH, PANEL_WIDTH, BAR_WIDTH, LINE, MARGIN, COLUMNS = 290, 165, 105, 19, 14, 4


def text(x, y, words, bold=False, anchor="start"):
    weight = ' font-weight="bold"' * bold
    return f'<text x="{x:.0f}" y="{y}" text-anchor="{anchor}"{weight}>{escape(words)}</text>'


def panel(results, names, key, x, y):
    values = [figure(results, name, key) for name in names]
    longest = max(filter(None, values), default=1)
    yield text(x, y, FIGURES[key].heading, bold=True)
    for line, (name, value) in enumerate(zip(names, values, strict=True), 1):
        width = max(1, BAR_WIDTH * (value or 0) / longest)
        place = f'x="{x}" y="{y + line * LINE - 11}" width="{width:.1f}" height="13"'
        yield f'<rect {place} fill="{COLOURS.get(name, PEER_COLOUR)}"/>'
        yield text(x + width + 4, y + line * LINE, three_digits(value), bold=name == "seepient")


def svg(results):
    names = [name for name in (*COLOURS, *ALL_PEERS) if name in results]
    band = (len(names) + 2) * LINE
    shapes = []
    for index, row in enumerate(SAFE_ROWS):
        x, y = NAME_WIDTH + index % COLUMNS * PANEL_WIDTH, 2 * MARGIN + index // COLUMNS * band
        shapes += panel(results, names, row.key, x, y)
        for line, name in enumerate(names if index % COLUMNS == 0 else (), 1):
            title = results[name]["title"].replace("`", "")
            shapes.append(text(x - 10, y + line * LINE, title, name == "seepient", "end"))
    shapes.append(text(x + PANEL_WIDTH + MARGIN, y + LINE, "Shorter is better."))

    width, height = NAME_WIDTH + COLUMNS * PANEL_WIDTH, y + band - LINE
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
        f'font-family="Helvetica, Arial, sans-serif" font-size="12" fill="{INK}">'
    )
    ground = '<rect width="100%" height="100%" fill="white"/>'
    return "\n".join([head, ground, *shapes, "</svg>\n"])
