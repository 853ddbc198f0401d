"""Importing what the first job will need, in short steps, while the user looks at the empty window."""

import asyncio
import gc
from importlib import import_module

_FIRST_PAUSE_SECONDS, _PAUSE_SECONDS = 0.3, 0.04
_MODULES = (  # no-tr
    *("core.store.lock", "core.store.schema", "core.store.summary", "core.fetch.sampling", "core.preview.loading"),
    *("core.preview.evidence", "core.propose.picking", "ui.design.proposing", "ui.design.tab"),
    *("ui.store_look", "ui.run.tab", "ui.data.tab"),
)


async def warm_up() -> None:
    """On the window's own thread, since two threads that import one package can fail."""
    await asyncio.sleep(_FIRST_PAUSE_SECONDS)
    for name in _MODULES:
        await asyncio.sleep(_PAUSE_SECONDS)
        import_module(f"spidergui.{name}")
    gc.freeze()  # Or each full collection would go through all the modules, and hold up the window.
