"""The user's own folders, where each system expects them."""

import os
import sys


def default_state_folder() -> str:
    if chosen := os.environ.get("FEEDSCRAPE_STATE_DIR"):
        return chosen
    return _own_folder(on_windows=("LOCALAPPDATA", "~/AppData/Local"), elsewhere=("XDG_STATE_HOME", "~/.local/state"))


def default_config_folder() -> str:
    own = _own_folder(on_windows=("APPDATA", "~/AppData/Roaming"), elsewhere=("XDG_CONFIG_HOME", "~/.config"))
    return os.path.join(own, "feeds")


def _own_folder(*, on_windows: tuple[str, str], elsewhere: tuple[str, str]) -> str:
    """Each pair is a variable, and the folder to use without it."""
    variable, usual = on_windows if sys.platform == "win32" else elsewhere
    base = "~/Library/Application Support" if sys.platform == "darwin" else os.environ.get(variable) or usual
    return os.path.join(os.path.expanduser(base), "feedscrape")
