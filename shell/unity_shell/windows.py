"""The variables that every Windows session has, for commands that are checked on any system."""

from unity_shell.process import Process


def environment(call: Process) -> dict[str, str]:
    """The call's variables by upper-case name, over Windows's defaults."""
    home, temp = call.trace.home, call.trace.temp
    defaults = {
        **dict.fromkeys(("USERPROFILE", "HOMEPATH"), home),
        **dict.fromkeys(("TEMP", "TMP"), temp),
        **dict.fromkeys(("SYSTEMROOT", "WINDIR"), "C:/Windows"),
        **dict.fromkeys(("PROGRAMDATA", "ALLUSERSPROFILE"), "C:/ProgramData"),
        "APPDATA": f"{home}/AppData/Roaming",
        "LOCALAPPDATA": f"{home}/AppData/Local",
        "ONEDRIVE": f"{home}/OneDrive",
        "SYSTEMDRIVE": "C:",
        "PUBLIC": "C:/Users/Public",
        "PROGRAMFILES": "C:/Program Files",
        "PROGRAMFILES(X86)": "C:/Program Files (x86)",
        "USERNAME": "user",
    }
    return defaults | {name.upper(): value for name, value in call.env.items()}
