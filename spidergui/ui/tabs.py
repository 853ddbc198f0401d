"""Making each tab and tying it to the window. None is imported or made until it is needed, for a quick start."""

from typing import TYPE_CHECKING

from spidergui.ui.menus import DATA

if TYPE_CHECKING:
    from spidergui.ui.data.tab import DataTab
    from spidergui.ui.design.tab import DesignTab
    from spidergui.ui.run.tab import RunTab
    from spidergui.ui.settings.tab import SettingsTab
    from spidergui.ui.window import Window


def make_design(window: "Window") -> "DesignTab":
    from spidergui.ui.design.tab import DesignTab

    tab = DesignTab(window.document, window.previews)
    tab.rules.selected.connect(window.refresh)
    window.forms_enabled.connect(tab.set_editable)
    window.typing_ended.connect(tab.editor.finish_renaming)
    window.shutting_down.connect(tab.results.survey.shut_down)
    return tab


def make_run(window: "Window") -> "RunTab":
    from spidergui.core.store.selections import RowSelection, Selection
    from spidergui.ui.run.tab import RunTab

    def show_selection(selection: Selection) -> None:
        if isinstance(selection, RowSelection):
            window.data.show_selection(selection)
            window.tabs.setCurrentIndex(DATA)
        else:
            tab.queues.show_selection(selection)

    tab = RunTab(window.document, window.crawling)
    tab.queues.retry_asked.connect(lambda ids: window.tasks.start(window.running.retry(ids)))
    tab.queues.relevance.marked.connect(lambda mark: window.tasks.start(window.running.mark(mark)))
    tab.receipt.followed.connect(show_selection)
    for grid in tab.queues.grids.values():
        window.shutting_down.connect(grid.shut_down)
    return tab


def make_data(window: "Window") -> "DataTab":
    from spidergui.ui.data.tab import DataTab

    tab = DataTab(window.document, window.crawling)
    tab.grid.listed.connect(window.refresh)
    window.shutting_down.connect(tab.grid.shut_down)
    window.shutting_down.connect(tab.evidence.shut_down)
    return tab


def make_settings(window: "Window") -> "SettingsTab":
    from spidergui.ui.settings.tab import SettingsTab

    tab, menus = SettingsTab(window.document), window.menus
    tab.spreadsheet_asked.connect(menus.spreadsheet.trigger)
    tab.login_asked.connect(menus.log_in.trigger)
    tab.forgetting_asked.connect(menus.forget_login.trigger)
    tab.login_button.setEnabled(menus.log_in.isEnabled())
    menus.log_in.enabledChanged.connect(tab.login_button.setEnabled)
    window.forms_enabled.connect(tab.setEnabled)
    return tab


MAKERS = make_design, make_run, make_data, make_settings
