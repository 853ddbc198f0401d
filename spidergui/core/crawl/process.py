"""The crawl process. A supervisor starts it, and it ends with its run or with that supervisor."""

import gc
import sys
import warnings

from spidergui.core.base.processes import Parent, die_with_parent

# peewee and requests load these if they are installed, which takes a third of the start, for nothing.
_UNUSED = ("psycopg", "psycopg2", "pymysql", "MySQLdb", "chardet", "charset_normalizer")


def main() -> None:
    die_with_parent()
    parent = Parent()
    sys.modules.update(dict.fromkeys(_UNUSED))  # type: ignore[arg-type]
    gc.disable()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="requests")
        from spidergui.core.crawl.main import serve
    for name in _UNUSED:
        del sys.modules[name]
    # Modules stay for good, and a page's many small objects form no cycles, so the usual pace only wastes time.
    gc.freeze()
    gc.set_threshold(50_000)
    gc.enable()
    serve(parent)


if __name__ == "__main__":
    main()
