"""From the options about files to a running batch."""

from typing import Any

from ..batch.cluster import run_on_cluster
from ..batch.job import Job
from ..batch.local import run_locally
from ..batch.outputs import Destination, names_folder
from ..batch.plan import RESULT, Plan
from ..batch.recipes import (
    PROBABILITY,
    CorruptRecipe,
    DenoiseRecipe,
)
from ..control import chosen_kernel, usable_cores
from ..errors import UsageError
from ..formats.detection import Format
from ..formats.read import STANDARD_STREAM
from ..options import check_range
from .checks import check_outputs
from .report import Report


class Batch:
    """The part of `denoise` and `corrupt` that is about files. Takes its options out of `given`."""

    def __init__(self, given: dict[str, Any]) -> None:
        self.inputs: tuple[str, ...] = given.pop("inputs")
        self.output: str = given.pop("output")
        self.format: Format | None = given.pop("format")
        self.stats: str | None = given.pop("stats")
        self.force: bool = given.pop("force")
        self.scheduler: str | None = given.pop("scheduler")
        self.max_pixels: int = given.pop("max_pixels")
        self.threads: int | None = given["threads"]
        self.has_many_inputs = len(self.inputs) > 1 or names_folder(self.inputs[0])
        check_range("max-pixels", self.max_pixels, 1)
        chosen_kernel()

    def run(
        self,
        recipe: DenoiseRecipe | CorruptRecipe,
        pictures: dict[str, str | None],
        masks: list[str],
        seed_was_drawn: bool = False,
    ) -> int:
        destinations = {
            role: Destination.parse(
                text, self.format, many=self.has_many_inputs, arrays=role == PROBABILITY
            )
            for role, text in {RESULT: self.output, **pictures}.items()
            if text is not None
        }
        plan = Plan(self.inputs, destinations, recipe.netpbm_suffixes, masks)
        check_outputs(list(destinations.values()), recipe.animation, self.stats, plan.guard)
        streams = [*self.inputs, *(to.name for to in destinations.values())]
        if self.scheduler and STANDARD_STREAM in streams:
            raise UsageError("a cluster cannot use standard input or output")
        job = Job(recipe, self.max_pixels, self.force, seed_was_drawn)
        report = Report(
            self.stats, (lambda: sum(1 for _ in plan)) if self.has_many_inputs else None
        )
        if self.scheduler:
            return report.follow(run_on_cluster(job, plan, self.scheduler, self.threads or 1))
        return report.follow(
            run_locally(job, plan, self.threads or usable_cores(), report.progress)
        )
