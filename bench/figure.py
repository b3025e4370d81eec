"""One row of the benchmark's table."""

from dataclasses import dataclass

# A peer's figure, or why there is none.
PeerValue = float | str
# How much more than its work a cost may grow before it is called a fault. Caches and noise account for this much.
GROWTH_ALLOWANCE = 1.5


@dataclass
class Figure:
    """Less is always better, and every value is in `unit`."""

    name: str
    unit: str
    berth: float
    floor: float | None = None
    nomad: PeerValue = ""
    kube: PeerValue = ""
    # The target in words, and the most that meets it. A target has no limit where the peer that sets it did not run.
    target: str = ""
    limit: float | None = None
    note: str = ""
    # Berth at a tenth of the nodes and a tenth of the pods, and how many times less work that is; 0 if it is no cost.
    tenth: float | None = None
    work: int = 10
    # An earlier release's figure, and how many times less than that the target is, unless `limit` is stricter.
    baseline: float | None = None
    times_better: float = 0

    def set_baseline(self, value: float | None) -> None:
        self.baseline = value
        if value is not None and self.times_better and (self.limit is None or value / self.times_better < self.limit):
            self.target, self.limit = f"baseline / {self.times_better:g}", value / self.times_better

    @property
    def missed(self) -> bool:
        return self.limit is not None and self.berth > self.limit

    @property
    def growth(self) -> float | None:
        return self.berth / self.tenth if self.tenth and self.work else None

    @property
    def outgrows_work(self) -> bool:
        return (self.growth or 0) > self.work * GROWTH_ALLOWANCE

    def against_peers(self, times: int) -> "Figure":
        """Sets the target of beating the faster peer so many times over."""
        ran = [value for value in (self.nomad, self.kube) if not isinstance(value, str)]
        self.target, self.limit = f"peer / {times}", min(ran) / times if ran else None
        return self
