"""Draws the table of the native benchmark as an SVG bar chart, in colours that suit light and dark pages."""

import math
from html import escape
from statistics import fmean

# For each kernel and size in KiB, the twin's time over vfjit's.
Speeds = dict[str, dict[int, float]]

INK = "#7b818a"
COLOURS = ("#d9822b", "#2f81f7")
COLUMN = "native/wide"
PANELS = 2
# In pixels.
PANEL_WIDTH, LABEL_WIDTH, NATIVE_WIDTH = 370, 130, 190
TOP, ROW, BAR = 58, 17, 6


def speeds_in(table: str) -> Speeds:
    """The default engine's column, or nothing if the table has none."""
    lines = [line for line in table.splitlines() if line.startswith("|")]
    titles, _, *rows = ([cell.strip(" `") for cell in line.split("|")] for line in lines)
    speeds: Speeds = {}
    for row in (dict(zip(titles, cells, strict=True)) for cells in rows):
        if row["kernel"] and COLUMN in row:
            speeds.setdefault(row["kernel"], {})[int(row["KiB"])] = float(row[COLUMN])
    return speeds


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{style}>{escape(words)}</text>'


def bar(x: float, y: float, width: float, colour: str) -> str:
    return f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.0f}" height="{BAR}" fill="{colour}"/>'


def draw(speeds: Speeds, processor: str) -> str:
    kernels = sorted(speeds, key=lambda kernel: -fmean(speeds[kernel].values()))
    colours = dict(zip(sorted(speeds[kernels[0]]), COLOURS, strict=True))
    rows = math.ceil(len(kernels) / PANELS)
    width, bottom = PANELS * PANEL_WIDTH, TOP + rows * ROW
    title = "Speed of vfjit with every check on, where hand-written AVX-512 with none is 1"

    parts = [f"<title>{title}</title>", text(8, 18, title, ' font-size="14" font-weight="bold"')]
    for place, (kib, colour) in enumerate(colours.items()):
        parts += [bar(8 + 90 * place, 33, 18, colour), text(32 + 90 * place, 40, f"{kib} KiB")]
    parts.append(text(8 + 90 * len(colours), 40, f"one core of {processor}"))
    for place, kernel in enumerate(kernels):
        x, y = place // rows * PANEL_WIDTH + LABEL_WIDTH, TOP + place % rows * ROW
        parts.append(text(x - 6, y + 10, kernel, ' text-anchor="end"'))
        for index, (kib, colour) in enumerate(colours.items()):
            parts.append(bar(x, y + index * BAR, speeds[kernel][kib] * NATIVE_WIDTH, colour))
    for panel in range(PANELS):
        for speed in (0, 0.5, 1):
            at = panel * PANEL_WIDTH + LABEL_WIDTH + speed * NATIVE_WIDTH
            parts.append(f'<path d="M{at:.0f} {TOP - 4}V{bottom}" stroke="{INK}" opacity="{max(speed, 0.5)}"/>')
            parts.append(text(at, bottom + 14, f"{speed:g}", ' text-anchor="middle"'))

    size = f'width="{width}" viewBox="0 0 {width} {bottom + 22}"'
    start = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12" fill="{INK}">'
    return "\n".join([start, *parts, "</svg>\n"])
