"""Large and deep input. No command here is run."""

import time

import pytest

from unity_shell.follow import follow
from unity_shell.limits import MAX_CHARACTERS, MAX_NESTING, Budget, OutOfTime

PAST_A_LIMIT = {
    "size": ("echo " + "a" * MAX_CHARACTERS, "4,000,000 characters"),
    "subshells": ("( " * 5000 + "ls" + " )" * 5000, "64 levels"),
    "substitutions": ("echo " + '"$(' * 5000, "64 levels"),
    "parameters": ("echo " + "${a:-" * 5000, "64 levels"),
    "wrappers": ("env " * 5000 + "ls", "64 levels"),
    "eval of itself": ("a='eval $a'; eval $a", "64 levels"),
    "script that runs itself": ("echo 'sh s.sh' > s.sh; sh s.sh", "64 levels"),
    "doubling variable": ("a=ab" + "; a=$a$a" * 60, "4,000,000 characters"),
    "braces": ("rm " + "{a,b}" * 60, "200,000 steps"),
    "variables": ("".join(f"v{number}=1\n" for number in range(3000)), "2,000 variables"),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_input_past_a_limit_gives_a_question_that_names_it(setting, name):
    command, limit = PAST_A_LIMIT[name]
    (finding,) = setting.findings(command)
    assert (finding.verdict, finding.rule) == ("ask", "unreadable")
    assert limit in finding.reason


@pytest.mark.parametrize("script", ["(" * 5000, "$a = " * 5000, "if (" + "-not " * 5000 + "$a) {}"], ids=len)
def test_powershell_has_the_same_limit_of_nesting(setting, script):
    assert "64 levels" in setting.findings(script, tool="PowerShell")[0].reason


def test_a_long_condition_is_followed_both_ways(setting):
    assert setting.rule("[[ a" + " && a" * 5000 + " ]] || rm -rf .git") == "git-dir"


def test_nesting_just_inside_the_limit_is_followed(setting):
    depth = MAX_NESTING - 4
    assert setting.rule('echo "$(' * depth + "rm -rf .git" + ')"' * depth) == "git-dir"


def test_a_command_after_a_large_here_document_is_found(setting):
    assert setting.rule("cat > big.txt <<EOF\n" + "rm -rf / is only text\n" * 50_000 + "EOF\nrm -rf .git") == "git-dir"


def test_a_denial_found_before_a_limit_still_denies(setting):
    assert [finding.rule for finding in setting.findings("sudo ls; a='eval $a'; eval $a")] == [
        "privilege",
        "unreadable",
    ]


def test_a_limit_reached_while_judging_gives_a_question_too(setting):
    script = "a=ab" + "; a=$a$a" * 20 + '; echo "$a" "$a" > ~/.bashrc; rm -rf ../other'
    assert "4,000,000 characters" in setting.findings(script)[0].reason


def test_branches_do_not_multiply(setting):
    script = "".join(f"if test{number}; then v{number}=1; fi\n" for number in range(200))
    assert setting.rule(script + "rm -rf build") == "allow"
    assert setting.rule(script + "rm -rf .git") == "git-dir"


def test_a_long_loop_over_files_stays_within_the_limits(own_setting):
    for number in range(700):
        own_setting.project.write(f"build/{number}.o", "")
    assert own_setting.rule('for a in build/*; do for b in build/*; do cmp "$a" "$b"; done; done') == "allow"
    assert own_setting.rule('for a in build/*; do for b in build/*; do cp "$a" "$b.x"; done; done') == "allow"
    assert own_setting.rule('for a in build/* ~/Documents; do rm -rf "$a"; done') == "outside-project"


@pytest.mark.parametrize("line", ["cp a b && rm -f c | tee d\n", "x=$(dirname a/b); echo $x\n"])
def test_the_work_grows_in_step_with_the_script(line):
    steps = [follow(line * count, "bash", "/work", {"SHELL": "bash"}).budget.steps for count in (100, 200, 300)]
    assert steps[2] - steps[1] == steps[1] - steps[0] > 0


def test_the_deadline_interrupts_a_reader_that_is_stalled():
    with pytest.raises(OutOfTime), Budget(deadline=time.monotonic() + 0.01).alarm():
        time.sleep(100)


def test_a_limit_is_told_from_a_syntax_error():
    kinds = [
        follow(script, "bash", "/", {"SHELL": "bash"}).problem_kind for script in ("ls", "ls )", "env " * 99 + "ls")
    ]
    assert kinds == ["", "syntax", "limit"]
