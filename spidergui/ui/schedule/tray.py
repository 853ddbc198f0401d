"""The icon in the system tray."""

from collections.abc import Callable, Mapping

from PySide6.QtWidgets import QMenu, QSystemTrayIcon, QWidget

from spidergui.core.base.text import shortened
from spidergui.ui import theme


class Tray(QSystemTrayIcon):
    """A tray icon with a menu of commands, of which a click on the icon runs the first."""

    def __init__(self, window: QWidget, commands: Mapping[str, Callable[[], object]]) -> None:
        super().__init__(theme.icon("spidergui"), window)
        self.menu = QMenu(window)
        for text, command in commands.items():
            self.menu.addAction(text, command)
        self.setContextMenu(self.menu)
        self.activated.connect(self._on_activated)

    @property
    def is_available(self) -> bool:
        return self.isSystemTrayAvailable()

    def show_state(self, text: str, *, is_wanted: bool, has_problem: bool) -> None:
        if text != self.toolTip():
            self.setToolTip(text)
            self.setIcon(theme.icon("alarm" if has_problem else "spidergui"))
        self.setVisible(is_wanted and self.is_available)

    def notify(self, title: str, text: str, *, is_problem: bool) -> None:
        if self.isVisible():
            # Some desktops read a notification as markup, and a fault may quote a site.
            plain = shortened(text, 250).replace("<", "‹").replace(">", "›")
            self.showMessage(title, plain, self.MessageIcon.Warning if is_problem else self.MessageIcon.Information)

    def _on_activated(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        if reason == self.ActivationReason.Trigger:
            self.menu.actions()[0].trigger()
