"""The figures as a table, which is also Markdown."""

from figure import Figure, PeerValue

TITLES = ["Work", "Unit", "Berth", "Baseline", "Floor", "Nomad", "Kubernetes", "Target", "Result", "A tenth", "Growth",
          "Note"]
TO_THE_RIGHT = {"Berth", "Baseline", "Floor", "Nomad", "Kubernetes", "A tenth"}


def number(value: PeerValue | None) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def result(figure: Figure) -> str:
    if figure.limit is None:
        return "no peer ran" if figure.target else ""
    if figure.limit == 0:
        return "MISSED" if figure.missed else "met"
    return f"{'MISSED' if figure.missed else 'met'}: {figure.berth / figure.limit:.2f} x {number(figure.limit)}"


def growth(figure: Figure) -> str:
    if figure.growth is None:
        return ""
    return f"{figure.growth:.1f} for {figure.work}{' TOO FAST' if figure.outgrows_work else ''}"


def table(figures: list[Figure]) -> str:
    rows = [[f.name, f.unit, *map(number, (f.berth, f.baseline, f.floor, f.nomad, f.kube)), f.target, result(f),
             number(f.tenth), growth(f), f.note] for f in figures]
    columns = []
    for title, *cells in zip(TITLES, *rows):
        if any(cells):
            width = max(map(len, [title, *cells]))
            align = str.rjust if title in TO_THE_RIGHT else str.ljust
            columns.append([align(cell, width) for cell in [title, "-" * width, *cells]])
    return "\n".join(f"| {' | '.join(line)} |" for line in zip(*columns))
