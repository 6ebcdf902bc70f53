"""The only use of Hydra's private modules.

Its public `compose` needs the global instance, which the calling program may be using, and its
public way to a launcher, `hydra.main`, reads `sys.argv` and exits on an error.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.hydra import Hydra
from hydra._internal.utils import create_config_search_path
from hydra.core.singleton import Singleton
from hydra.types import RunMode
from omegaconf import DictConfig


def load_config(folder: Path, overrides: Sequence[str]) -> DictConfig:
    """Compose the folder's config.yaml."""
    loader = ConfigLoaderImpl(create_config_search_path(str(folder)))
    return loader.load_configuration("config", list(overrides), RunMode.RUN, from_shell=False)


def multirun(task: Callable[[DictConfig], Any], overrides: Sequence[str]) -> list[Any]:
    """What the task returns for each job, on the launcher that `overrides` choose."""
    before = Singleton.get_state()
    try:
        hydra = Hydra("cohort-audit", ConfigLoaderImpl(create_config_search_path(None)))
        [returns] = hydra.multirun(None, task, list(overrides), False)
    finally:
        Singleton.set_state(before)
    return [each.return_value for each in returns]
