"""The surrogates, and the protocol that a user's own Flax module follows. Each name loads on first use."""

from typing import TYPE_CHECKING

from physjax.lazy import lazy_names

if TYPE_CHECKING:
    from physjax.models.deeponet import DeepONet as DeepONet
    from physjax.models.deeponet import PooledDeepONet as PooledDeepONet
    from physjax.models.physformer import PhysFormer as PhysFormer
    from physjax.models.protocol import Blueprint as Blueprint
    from physjax.models.protocol import Model as Model
    from physjax.models.tokens import LawCode as LawCode

MODELS = {"physformer": "PhysFormer", "deeponet": "DeepONet", "pooled-deeponet": "PooledDeepONet"}

__all__, __getattr__ = lazy_names(
    __name__,
    deeponet=["DeepONet", "PooledDeepONet"],
    physformer=["PhysFormer"],
    protocol=["Blueprint", "Model"],
    tokens=["LawCode"],
)
