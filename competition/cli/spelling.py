"""How the terminal spells the settings that a message names."""

from scoring.data.messages import Setting, spell, value_text


def as_flag(setting: Setting) -> str:
    """Spell a setting for the terminal: `--columns`, or `--task topn`."""
    flag = "--" + setting.name.replace("_", "-")
    if setting.value is None or setting.value is True:
        return flag
    return f"{flag} {value_text(setting.value)}"


def for_terminal(text: str) -> str:
    """Write a message with its settings named as flags."""
    return spell(text, as_flag)
