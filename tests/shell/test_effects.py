"""The effects that commands are said to have. No command here is run, but for git's own list of its options."""

import os

import pytest

from unity_shell import effects
from unity_shell.programs.git import options


@pytest.fixture
def place(place):
    place.sandbox.repository()
    for name in ("notes.txt", "src/main.py", ".gitignore"):
        place.write(name, "text\n")
    place.write("paths.txt", "src/main.py\n")
    return place


def described(place, effect):
    def shown(value):
        if isinstance(value, list | set):
            return ",".join(map(shown, sorted(value) if isinstance(value, set) else value))
        return place.short(value) if isinstance(value, str) else ":".join(map(shown, fields(value).values()))

    def fields(value):
        hidden = ("call", "folder", "checkout", "on_branch", "content", "editor", "saved", "into_folders")
        return {name: each for name, each in vars(value).items() if each and name not in hidden and each is not True}

    flags = [name for name, value in vars(effect).items() if value is True and name != "into_folders"]
    return " ".join([type(effect).__name__, *map(shown, fields(effect).values()), *flags])


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("cp notes.txt src", ["FileChange overwrite src/notes.txt notes.txt"]),
        ("cp -n notes.txt paths.txt", ["Creation paths.txt"]),
        ("cp -r src/. old", ["FolderCopy src old", "Creation old is_folder"]),
        ("mv notes.txt a", ["FileChange overwrite a notes.txt", "FileChange move notes.txt a recursive"]),
        ("rsync -a src/ old", ["FolderCopy src old"]),
        ("scp web:notes.txt .", ["FileChange overwrite notes.txt"]),
        ("curl -O https://example.com/a/notes.txt", ["FileChange overwrite notes.txt"]),
        ("git -C src diff --output=main.py", ["FileChange overwrite src/main.py"]),
        ("sort -o notes.txt notes.txt", ["FileChange overwrite notes.txt"]),
        ("sed -i '' s/a/b/ notes.txt", ["FileChange edit notes.txt"]),
        ("mkdir a; touch b", ["Creation a is_folder", "Creation b"]),
        ("sqlite3 -header a.db 'select 1; delete from t'", ["DatabaseWrite a.db"]),
        ("sqlite3 a.db .tables 'select 1'", []),
        ("find src -name '*.a' -delete", ["FileChange delete src/<some> *.a recursive"]),
        ("find src -name x -prune -o -name '*.a' -print | xargs rm", ["FileChange delete src/<some> *.a"]),
        ("git add -f src", ["Stage src untracked ignored"]),
        ("git commit -am one --trailer two", ["Stage", "Commit commit one\n\ntwo"]),
        ("git commit --dry -a", []),
        ("git switch --creat spike", ["Switch spike"]),
        ("git checkout --forc dev", ["Discard staged,unstaged dev", "TreeUpdate checkout dev", "Switch dev"]),
        ("git checkout --pathspec-from-file paths.txt", ["Discard unstaged src/main.py"]),
        ("git restore src -h", []),
        ("git clean --force --no-force", []),
        ("git clean -ffd", ["Discard untracked " + "FOLDER into_repositories"]),
        ("git rm .gitignore; git clean -f src", ["GitFileChange delete:.gitignore", "Discard ignored,untracked src"]),
        ("git pull origin dev", ["TreeUpdate pull origin/dev"]),
        ("git merge -m m dev", ["TreeUpdate merge dev", "Merge dev m"]),
        ("git branch -d a", ["BranchLoss a delete local"]),
        ("git tag -d v1", ["RefChange refs/tags/v1"]),
        ("git push up HEAD:dev", ["Push up HEAD HEAD:dev"]),
        ("git push --force-w up a:b", ["Push up a a:b", "BranchLoss b force-push up a leased forced"]),
        ("git push --del up a", ["Push up", "BranchLoss a delete up forced"]),
        ("git reflog expire --expire=now HEAD; git gc --prune=now", ["ReflogExpiry reflog", "ReflogExpiry objects"]),
        ("git gc --prune=2.weeks.ago; git filter-repo --analyze", []),
        ("git filter-branch --all", ["HistoryRewrite"]),
        ("GIT_CONFIG_KEY_0=alias.u GIT_CONFIG_VALUE_0=reset git u --hard", ["Discard staged,unstaged"]),
        ("gh pr create -t title -F notes.txt", ["PullRequest create title\ntext\n"]),
        ("unity tasks add a --note b", ["UnityCommand tasks,add,a --note", "NewTask a,b"]),
        (
            "unity config add A.b c --local",
            ["UnityCommand config,add,a.b,c --local", "SettingChange add:A.b:c:local known"],
        ),
        ("unity setup --law x=off", ["UnityCommand setup --law", "SettingChange set:laws.x:off:project known"]),
        ("pipx uninstall unity-workflow; sudo -k; zfs destroy a", ["UnityRemoval", "Privilege", "DiskErasure"]),
    ],
)
def test_effects(place, command, expected):
    found = place.follow(command).effects
    assert [described(place, effect) for effect in found] == [
        line.replace("FOLDER", place.short(str(place.folder))) for line in expected
    ]


def test_a_commit_knows_the_branch_that_the_command_has_reached(place):
    command = "git commit; git switch -c a; git commit; gh pr checkout 1; git commit"
    assert [commit.on_branch for commit in place.follow(command).of(effects.Commit)] == ["main", "a", None]


@pytest.mark.parametrize(
    "subcommand", sorted(options.OPTIONS.keys() - {"filter-repo", "submodule", "stash", "reflog", "difftool"})
)
def test_no_real_option_of_git_is_taken_for_another(place, subcommand):
    listed = place.folder.git(subcommand, "--git-completion-helper-all").split()
    spellings = [option.removesuffix("=").split("/") for option in options.OPTIONS[subcommand].split()]
    for name in (word.removesuffix("=") for word in listed if word.startswith("--") and word != "--"):
        meant = next((names[-1] for names in spellings if name in names), name)
        assert [found for found, _ in options.parse(subcommand, [name]).options] in ([meant], [])


@pytest.mark.parametrize(
    ("command", "made"),
    [
        ("echo a > new; rm new", True),
        ("mkdir -p new/a; tool -o new; rm -r new", True),
        ("touch a; mv a new; rm new", True),
        ("echo a > notes.txt; rm notes.txt", False),
        ("mkdir -p src; rm -r src", False),
        ("mv notes.txt new; rm new", False),
        ("mkdir new; mv src new; rm -r new", False),
        ("mv src new; rm new/main.py", False),
        ("mkdir new; git mv src new; rm -r new", False),
    ],
)
def test_a_delete_knows_whether_the_command_made_the_path(place, command, made):
    assert place.follow(command).of(effects.FileChange)[-1].made_here == made


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        *[(line, "whole") for line in ("cat F", "cat -n < F", "cat F | tee x", "ssh web cat F", "cat F >&2")],
        *[(line, "part") for line in ("head F", "cat F | grep a", "base64 F | cut -c1-9", 'echo "$(cat F)"')],
        *[(line, "part") for line in ("sed -n 1p F", "awk 1 F", "jq . F", "echo; cat x || cat F")],
        *[(line, "") for line in ("cat F > x", "cat F | wc -l", "grep -q a F", "v=$(cat F)", "tool < F", "ls F")],
    ],
)
def test_what_is_printed_of_a_file(place, command, shown):
    reads = [read for read in place.follow(command).reads if read.path.endswith("/F")]
    assert (any(read.shown for read in reads), any(read.shown_whole for read in reads)) == (
        bool(shown),
        shown == "whole",
    )


@pytest.mark.parametrize(
    ("command", "opaque"),
    [
        ("ls | sort; git status; git commit -m a; rg a; find . -exec grep a {} +; env A=1 rm a; sh -c 'cat a'", []),
        ("prettier -w . > log 2> errors; echo a > b; awk '{print > $1}' a", ["prettier", "awk"]),
        ("sed -n 'w b' a; sed 's/x/y/gw b' a; sed -n '1,5W b' a; sed -f script a; sed 's/new /word/' a", ["sed"] * 4),
        ("timeout 5 prettier -w .; tar xf a; git apply a", ["prettier", "tar", "git"]),
        ('python -c 1; sh absent.sh; eval "$(cat absent)"; make', ["python", "sh", "eval", "make"]),
    ],
)
def test_which_calls_may_change_anything(place, command, opaque):
    assert [call.name for call in place.follow(command).opaque_calls()] == opaque


def test_a_path_gets_the_disks_own_letter_case(place, monkeypatch):
    """No disk here ignores case, so the one question that shows it is answered as such a disk would."""
    names = {str(path).lower() for path in place.sandbox.root.rglob("*")} | {str(place.sandbox.root).lower()}
    lexists = os.path.lexists
    monkeypatch.setattr(os.path, "lexists", lambda path: lexists(path) or path.lower() in names)
    (discard,) = place.follow(f"git checkout -- {place.sandbox.home}/WORK/App/SRC/Main.py").effects
    assert discard.pathspecs == [f"{place.folder}/src/main.py"]
    (move,) = place.follow("mv notes.txt Notes.txt").effects
    assert place.short(move.destination) == "Notes.txt"


def test_on_a_disk_that_minds_case_another_spelling_is_another_file(place):
    place.write("NOTES.TXT", "")
    assert place.deleted("rm Notes.txt NOTES.TXT") == ["Notes.txt", "NOTES.TXT"]


@pytest.mark.parametrize(
    ("command", "shown"),
    [("Get-Content F", True), ("gc F | Select-Object -First 1", True), ("$v = gc F", False), ("gc F > x", False)],
)
def test_what_powershell_prints_of_a_file(place, command, shown):
    assert any(read.shown for read in place.follow(command, tool="powershell").reads) == shown
