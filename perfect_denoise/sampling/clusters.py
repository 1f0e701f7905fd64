"""Exact draws by the random-cluster chain on a graph or in a volume, and the choice of it."""

from ..core.control import Control
from ..core.errors import Argument, UsageError
from ..core.graph import GraphModel
from ..core.volume import VolumeModel
from ._cluster import Clusters
from .bonds import Bonds, bonds_of, has_bonds
from .draws import Draws
from .graphs import GraphSampler, VolumeSampler


class ClusterSampler(Draws[Clusters]):
    method = "cluster"

    def __init__(self, bonds: Bonds, like: GraphSampler | VolumeSampler) -> None:
        super().__init__(like.shape, like.control, like.seed, like.max_sweeps, like.states)
        self._bonds = bonds

    def _chains(self, threads: int) -> Clusters:
        return Clusters(self._bonds, threads, self.control.stop)


def chosen_sampler(
    model: GraphModel | VolumeModel,
    control: Control,
    seed: int,
    max_sweeps: int | None,
    method: str,
) -> GraphSampler | VolumeSampler | ClusterSampler:
    """With "auto", the choice depends on the model alone, and so cannot bias a draw."""
    plain = (
        GraphSampler(model, control, seed, max_sweeps)
        if isinstance(model, GraphModel)
        else VolumeSampler(model, control, seed, max_sweeps)
    )
    is_required = method == "cluster" or model.states
    if not has_bonds(model):
        if is_required:
            asked = Argument("states") if model.states else Argument("method", method)
            raise UsageError(asked, " needs couplings of 0 or more, and a field of one sign")
        return plain
    if not is_required and (method == "heat-bath" or plain.heat_bath_is_quick()):
        return plain
    return ClusterSampler(bonds_of(model), plain)
