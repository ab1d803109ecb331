"""Makefiles and justfiles. make itself only prints what it would run."""

import random

import pytest

from tests.shell.test_parser import mutated
from tests.support.sandbox import require
from unity_shell.limits import MAX_STORED_STEPS

MAKEFILE = r"""
include vars.mk
-include absent.mk
OUT ?= build
LATE = $(NAME)/late
NOW := $(NAME)/now
NAME = app
SOURCES = a.c lib/b.c \
          c.h   # a comment
FLAGS := -f
FLAGS += -r
ifeq ($(MODE),full)
EXTRA = full
else ifdef OTHER
EXTRA = other
else
EXTRA = none
endif
define two
rm one-$(1)
rm two-$(1)
endef

.PHONY: all clean data
all: first second ; rm inline
first: NAME = special
first:
	@rm $@ $(LATE)
second: first
	-$(RM) $< \
	$^ $(EXTRA)
ifneq "$(MODE)" ""
	rm only-$(MODE)
endif
data:
	$(call two,$(INCLUDED))
present:
	rm never
drop-%:
	rm $*
clean:: data present
	rm $(FLAGS) $(OUT)/x EXPRESSION
clean::
	rm again
"""
EXPRESSIONS = [
    "$(NOW)",
    "${LATE}",
    "$(SOURCES:.c=.o)",
    "$(SOURCES:%.c=$(OUT)/%.d)",
    "$(patsubst %.c,%.o,$(filter %.c,$(SOURCES)))",
    "$(filter-out %.c,$(SOURCES))",
    "$(addprefix $(OUT)/,$(notdir $(SOURCES)))",
    "$(addsuffix .bak,$(basename $(SOURCES)))",
    "$(dir $(SOURCES))",
    "$(subst .,-,$(lastword $(SOURCES)))",
    "$(foreach s,$(sort $(SOURCES)),x-$(s))",
    "$(if $(MODE),yes,no)",
    "$(or $(UNSET),$(NAME))",
    "$(wildcard *.mk absent)",
    "$(shell echo a b)",
    "$(CURDIR)/x",
    "$(UNSET)/x",
    "$(MAKECMDGOALS)",
]


def test_recipes_are_those_that_make_would_run(place):
    chance = random.Random(7)
    place.write("vars.mk", "INCLUDED = in\n")
    place.write("present", "")
    for _ in range(60):
        place.write("Makefile", MAKEFILE.replace("EXPRESSION", " ".join(chance.sample(EXPRESSIONS, 4))))
        words = chance.sample(["all", "clean", "second", "drop-db", "MODE=full", "OTHER=1", "OUT=o", "-j2"], 3)
        printed = place.sandbox.run(require("make"), "-ns", *words, cwd=place.folder).stdout
        real = [place.short(" ".join(line.split())) for line in printed.replace("\\\n", "").splitlines()]
        assert [line for line in place.lines(f"make {' '.join(words)}") if line.startswith("rm")] == real, words


@pytest.mark.parametrize(
    ("text", "command", "deleted"),
    [
        ("scrub:\n\trm -rf $(OUT)/usr", "make scrub", ["/usr"]),
        ("scrub:\r\n\trm -rf a\r\n", "make", ["a"]),
        ("scrub:\n\trm -rf a", "make -n scrub", []),
        ("scrub:\n\trm -rf a", "cd .. && make -C app", ["a"]),
        ("a:\n\t$(MAKE) b\nb:\n\trm $(X)", "make X=given", ["given"]),
        ("export D = d\na:\n\tcd / \n\trm $$D", "make", ["d"]),
        (".ONESHELL:\na:\n\tcd /\n\trm x", "make", ["/x"]),
        (".DEFAULT_GOAL := b\na:\n\trm a\nb:\n\trm b", "make", ["b"]),
        ("include made-later.mk\na:\n\trm -rf $(OUT)/usr", "make", []),
        ("ifeq ($(shell mystery),1)\nOUT = a\nendif\na:\n\trm -rf $(OUT)/usr", "make", []),
        ("a:\n\t$(if $(OUT),,$(error set OUT))\n\trm -rf $(OUT)/usr", "make", []),
        ("ifndef OUT\n$(error set OUT)\nendif\na:\n\trm -rf $(OUT)/usr", "make", []),
        ('a:\n\ttest -n "$(OUT)"\n\trm -rf $(OUT)/usr', "make", []),
        ('a: check\n\trm -rf $(OUT)/usr\ncheck:\n\t@if [ -z "$(OUT)" ]; then exit 1; fi', "make", []),
        ("A = $(A) $(A)\na: a\n\t$(MAKE) a\n\trm $(A)", "make", []),
        ("A := ab\n" + "A := $(A)$(A)\n" * 60 + "a:\n\trm a", "make", []),
    ],
)
def test_what_make_deletes(place, text, command, deleted):
    place.write("Makefile", text.encode())
    assert place.deleted(command) == deleted


MANY = range(5000)
COSTLY = {
    "patterns": "all:" + "".join(f" t{n}" for n in MANY) + "".join(f"\n%.{n}: a" for n in MANY),
    "conditions": "ifdef A\n" * len(MANY),
    "exports": "export\n" + "".join(f"V{n} = a\n" for n in MANY) + "a:\n" + "\ttrue\n" * len(MANY),
}


@pytest.mark.parametrize("name", COSTLY)
def test_work_that_multiplies_is_counted_and_given_up(place, name):
    place.write("Makefile", COSTLY[name])
    assert MAX_STORED_STEPS < place.follow("make").budget.stored_steps < 2 * MAX_STORED_STEPS


JUSTFILE = """
set shell := ["bash", "-c"]
out := "build"
cache := out / "cache" + '-1'
export TOP := env("NOT_SET", "top")
alias c := clean

default: (drop "first") && clean
    rm middle

# Tidy up.
[group('x')]
@clean:
    -rm -rf {{ cache }}

    rm $TOP

drop name="db" $suffix=(out + "!"):
    rm {{name}} $suffix

each *names:
    #!/usr/bin/env bash
    for name in {{names}}; do
      rm $name
    done

[windows]
other:
    rm windows

mystery:
    rm -rf {{ `mystery` }}
"""


@pytest.mark.parametrize(
    ("command", "deleted"),
    [
        ("just", "first build! middle build/cache-1 top"),
        ("just c", "build/cache-1 top"),
        ("just out=o clean drop", "o/cache-1 top db o!"),
        ("just --set out o clean", "o/cache-1 top"),
        ("just drop a b", "a b"),
        ("cd sub && just each a b", "a b"),
        ("just other", ""),
        ("just mystery", ""),
        ("just --dry-run clean", ""),
        ("just --list", ""),
    ],
)
def test_what_just_deletes(place, command, deleted):
    place.write("justfile", JUSTFILE)
    place.write("sub/file", "")
    assert place.deleted(command) == deleted.split()


@pytest.mark.parametrize(("program", "name"), [("make all clean", "Makefile"), ("just default each a", "justfile")])
def test_no_damaged_file_crashes_it_or_raises_a_question(place, program, name):
    chance = random.Random(8)
    text = JUSTFILE if name == "justfile" else MAKEFILE.replace("EXPRESSION", " ".join(EXPRESSIONS))
    counts = set()
    for _ in range(250):
        place.write(name, mutated(mutated(mutated(text, chance), chance), chance).encode("utf-8", "replace"))
        counts.add(len(place.deleted(program)))
    assert len(counts) > 3
