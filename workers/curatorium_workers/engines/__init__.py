"""Model engines. Each is imported only when it is opened, so this package loads without torch."""

from pathlib import Path

from curatorium_workers.engines.base import Engine, EngineSpec
from curatorium_workers.engines.gpu import gpu_fits_pangea

__all__ = ["convert_checkpoint", "gpu_fits_pangea", "open_engine"]


def open_engine(spec: EngineSpec) -> Engine:
    """Raises EngineUnavailable, saying what to mend, when the model cannot be used."""
    if spec.base_url:
        from curatorium_workers.engines.server import ServerEngine

        return ServerEngine(spec)

    from curatorium_workers.engines.loading import load_model
    from curatorium_workers.engines.local import LocalEngine

    return LocalEngine(load_model(spec))


def convert_checkpoint(source: str, out: Path) -> None:
    """Write a checkpoint of Pangea's layout, from the hub or a folder, in the layout that vLLM reads."""
    from curatorium_workers.engines.convert import convert

    convert(source, out)
