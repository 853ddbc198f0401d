#!/bin/sh
# Puts the SpiderGUI in this folder into your applications menu. With --remove, takes it out again.
set -eu
here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
data=${XDG_DATA_HOME:-$HOME/.local/share}
entry=$data/applications/spidergui.desktop
icon=$data/icons/hicolor/scalable/apps/spidergui.svg

case $* in
"")
    mkdir -p "${entry%/*}" "${icon%/*}"
    cp "$here/spidergui.svg" "$icon"
    # An entry's command is unescaped twice: as a string, and then as a quoted argument.
    program=$(printf '%s\n' "$here/spidergui" | sed -e 's/[\\"`$]/\\&/g' -e 's/\\/\\\\/g' -e 's/%/%%/g')
    {
        grep -v '^Exec=' "$here/spidergui.desktop"
        printf 'Exec="%s" %%f\n' "$program"
    } >"$entry"
    echo "SpiderGUI is in your applications menu. If you move this folder, run this again."
    ;;
--remove)
    rm -f "$entry" "$icon"
    echo "SpiderGUI is no longer in your applications menu."
    ;;
*)
    echo "Usage: add-to-menu.sh [--remove]" >&2
    exit 2
    ;;
esac
