"""The completion scripts, each in its own shell."""
import re
import shutil
from pathlib import Path

import pytest

from support.help import all_help, options, subcommands
from support.programs import retrace, run

BASH = r"""
source completion
for line; do
  read -ra COMP_WORDS <<<"${line//=/ = }"
  [[ $line != *' ' ]] || COMP_WORDS+=('')
  COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
  _retrace
  echo "${COMPREPLY[*]}"
done
"""
FISH = r"""
function retrace; end
source completion
for line in $argv
  echo (complete -C $line | string replace -r '\t.*' '')
end
"""
# zsh completes only in its line editor. So a second zsh runs on a terminal, and logs what is offered to it.
ZSH_EDITOR = r"""
fpath=($PWD $fpath)
autoload -U compinit && compinit -u -D
compadd() {
  local -a found
  (( ${@[(I)-[OAD]]} )) || { builtin compadd -O found "$@"; offered+=($found) }
  builtin compadd "$@"
}
offer() { offered=(); _main_complete; print -r -- $offered >>offered.txt; compstate[insert]=; compstate[list]= }
zle -C offer complete-word offer
ask() { local line; for line in "${(@f)$(<lines.txt)}"; do BUFFER=$line; CURSOR=$#line; zle offer; done; exit }
zle -N zle-line-init ask
"""
ZSH = r"""
print -rl -- "$@" >lines.txt
zmodload zsh/zpty
zpty editor zsh -f -i
zpty -w editor source editor.zsh
zpty -r editor >/dev/null
cat offered.txt
"""


@pytest.fixture(params=["bash", "zsh", "fish"])
def offers(request, tmp_path):
    """Gives, for each of some lines, the words that the shell offers at its end."""
    shell = request.param
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    Path("_retrace" if shell == "zsh" else "completion").write_text(retrace("completion", shell).stdout)
    Path("editor.zsh").write_text(ZSH_EDITOR)
    Path("script").write_text({"bash": BASH, "zsh": ZSH, "fish": FISH}[shell])

    def ask(lines):
        done = run(shell, "script", *lines, env={"HOME": tmp_path, "TERM": "xterm"})
        answers = done.stdout.splitlines()
        assert done.stderr == "" and len(answers) == len(lines)
        return [{re.sub(r"^--.*=(?=.)|=$", "", word) for word in answer.split()} for answer in answers]
    return ask


def test_every_command_and_option_is_offered(offers):
    wanted = {}
    for path, text in all_help().items():
        line = " ".join(["retrace", *path])
        wanted[f"{line} --"] = {name for name in options(text) if name.startswith("--")}
        if subcommands(text):
            wanted[f"{line} "] = set(subcommands(text))
    assert dict(zip(wanted, offers(list(wanted)))) == wanted


def test_values_are_offered(offers):
    wanted = {
        "retrace run cases.yaml --backend Dir": {"DirectGLES", "DirectVulkan"},
        "retrace run --case profile --lane=ver": {"verify"},
        "retrace run --update-goldens=mis": {"missing"},
        "retrace diff --metric ": {"windowed", "global"},
        "retrace piglit query -y traces.yml checks": {"checksum"},
        "retrace completion z": {"zsh"},
    }
    assert dict(zip(wanted, offers(list(wanted)))) == wanted
