"""Programs that partition, format or wipe disks, and those that take over a Windows folder."""

from unity_shell.effects import DiskErasure
from unity_shell.marks import UNKNOWN
from unity_shell.process import Process

# These write only when given one of the words.
_WRITES_WITH = {
    "wipefs": "-a --all -o --offset -af -fa",
    "parted": "mklabel mktable mkpart rm resizepart set name toggle",
    "cryptsetup": "luksFormat erase luksErase reencrypt",
    "mdadm": "-C --create --zero-superblock",
    "badblocks": "-w -wsv -svw -wv -ws",
    "hdparm": "--security-erase --security-erase-enhanced --write-sector --trim-sector-ranges",
    "nvme": "format sanitize write write-zeroes delete-ns",
}
# The rest write unless given one of these.
_READS_WITH = {
    **dict.fromkeys(("fdisk", "gdisk"), "-l --list -x -s -lu"),
    "sfdisk": "-l --list -d --dump -J --json -s -V --verify -F -n --no-act",
    "sgdisk": "-p --print -i -v --verify -b --backup -P --pretend",
    "wipefs": "-n --no-act",
    **dict.fromkeys(("lvremove", "vgremove", "pvremove", "pvcreate"), "-t --test"),
    "mke2fs": "-n",
    **dict.fromkeys(("mkfs.ext2", "mkfs.ext3", "mkfs.ext4"), "-n"),
}
_ERASING = {
    "diskutil": ("erase", "secureerase", "partitiondisk", "zerodisk", "randomdisk", "reformat", "delete"),
    "zpool": ("create", "destroy", "labelclear"),
    "zfs": ("destroy",),
}


def tool(call: Process) -> None:
    words = {arg.partition("=")[0] for arg in call.args}
    if words.intersection(["--help", "--version", "--dry-run", *_READS_WITH.get(call.name, "").split()]):
        return
    if call.name in _WRITES_WITH and words.isdisjoint(_WRITES_WITH[call.name].split()):
        return
    operands = [arg for arg in call.args if not arg.startswith("-")]
    # An image file is an ordinary file; the judge tells it from a device.
    for path in operands[1:2] if call.name == "ddrescue" else operands:
        if path.startswith(UNKNOWN) or call.name in ("lvremove", "vgremove"):
            call.record(DiskErasure())
        elif "/" in path or "\\" in path:
            call.write(path, kind="edit")


def named_volumes(call: Process) -> None:
    words = [arg.lower() for arg in call.args]
    if call.name == "format":
        erases = any(len(word.rstrip("\\/")) == 2 and word[1] == ":" for word in words)
    elif call.name == "diskpart":
        script = (call.read(call.args[-1]) if words else call.read_input()).lower()
        erases = any(word in script for word in (UNKNOWN, "clean", "format", "delete", "create", "convert"))
    else:
        erases = any(word.startswith(_ERASING[call.name]) for word in words[:2]) and "-n" not in words
    if erases:
        call.record(DiskErasure())


def windows_permissions(call: Process) -> None:
    words = [arg.lower().replace("//", "/") for arg in call.args]
    if call.name == "takeown":
        if "/r" in words and "/f" in words[:-1]:
            call.change("permissions", call.args[words.index("/f") + 1], recursive=True)
    elif "/t" in words and any(word.startswith(("/g", "/d", "/r", "/set", "/inh", "/p")) for word in words[1:]):
        call.change("permissions", call.args[0], recursive=True)
