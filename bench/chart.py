"""The times that have something to be compared with, as bars on a log scale."""

import math
from dataclasses import dataclass
from html import escape

from figure import Figure
from table import number

COLOURS = {"Berth": "#0072b2", "floor": "#999999", "Nomad": "#009e73", "Kubernetes": "#e69f00"}
COLUMNS = 56


@dataclass
class Bar:
    # Only the first bar of a figure has it.
    heading: str
    system: str
    ms: float


class Chart:
    def __init__(self, figures: list[Figure]) -> None:
        self.bars: list[Bar] = []
        for figure in figures:
            values = zip(COLOURS, (figure.berth, figure.floor, figure.nomad, figure.kube))
            known = [(system, value) for system, value in values if isinstance(value, int | float) and value > 0]
            if figure.unit == "ms" and len(known) > 1:
                self.bars += [Bar("" if i else figure.name, *entry) for i, entry in enumerate(known)]
        powers = [math.log10(bar.ms) for bar in self.bars] or [0]
        self.low, self.high = math.ceil(min(powers)) - 1, math.floor(max(powers)) + 1

    def share(self, ms: float) -> float:
        return (math.log10(ms) - self.low) / (self.high - self.low)

    def text(self) -> str:
        if not self.bars:
            return ""
        width = max(len(bar.heading) for bar in self.bars)
        lines = [f"{bar.heading:{width}}  {bar.system:10} {'█' * math.ceil(COLUMNS * self.share(bar.ms))} "
                 f"{number(bar.ms)}" for bar in self.bars]
        title = f"Milliseconds, on a log scale from {number(10**self.low)} to {number(10**self.high)}"
        return "\n".join([title, *lines])

    def svg(self) -> str:
        left, span, y = 300, 560, 30
        shapes = []
        for bar in self.bars:
            y += 24 if bar.heading else 16
            length = round(span * self.share(bar.ms))
            shapes += [f'<text x="8" y="{y}" font-weight="bold">{escape(bar.heading)}</text>',
                       f'<text x="{left - 6}" y="{y}" text-anchor="end">{bar.system}</text>',
                       f'<rect x="{left}" y="{y - 11}" width="{length}" height="13" fill="{COLOURS[bar.system]}"/>',
                       f'<text x="{left + length + 5}" y="{y}">{number(bar.ms)}</text>']
        grid = ['<text x="8" y="22">Milliseconds, on a log scale</text>']
        for power in range(self.low, self.high + 1):
            x = left + round(span * self.share(10**power))
            grid += [f'<path d="M{x} 30V{y + 8}" stroke="#dddddd"/>',
                     f'<text x="{x}" y="22" text-anchor="middle">{number(10**power)}</text>']
        return "\n".join([
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{left + span + 60}" height="{y + 16}" '
            'font-family="sans-serif" font-size="12">', '<rect width="100%" height="100%" fill="white"/>',
            *grid, *shapes, "</svg>\n"])
