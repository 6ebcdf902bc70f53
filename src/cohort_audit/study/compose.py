"""Hydra's composition of `conf/`, turned into typed settings."""

from collections.abc import Sequence

from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.utils import create_config_search_path
from hydra.types import RunMode
from omegaconf import OmegaConf
from pydantic import TypeAdapter

from cohort_audit.study.bundled import CONF
from cohort_audit.study.settings import Settings


def compose(overrides: Sequence[str] = ()) -> Settings:
    """Apply Hydra overrides to the shipped defaults."""
    loader = ConfigLoaderImpl(create_config_search_path(str(CONF)))
    config = loader.load_configuration("config", list(overrides), RunMode.RUN, from_shell=False)
    tree = OmegaConf.to_container(config, resolve=False)
    del tree["hydra"]
    return TypeAdapter(Settings).validate_python(tree)
