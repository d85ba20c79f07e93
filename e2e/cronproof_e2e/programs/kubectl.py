"""kubectl, for every host."""

import sys
from pathlib import Path

from cronproof_e2e.programs.cache import cached
from cronproof_e2e.programs.conda import KUBERNETES, conda_program, host_platform, is_packaged
from cronproof_e2e.programs.golang import pinned_go

MODULE = f"k8s.io/kubectl v0{KUBERNETES.removeprefix('1')}"

# The module is a library: its `main` is in k8s.io/kubernetes, which `go install` refuses.
_MAIN = """\
package main

import (
	"k8s.io/kubectl/pkg/cmd"
	"k8s.io/kubectl/pkg/cmd/util"
)

func main() {
	command := cmd.NewDefaultKubectlCommand()
	command.SilenceErrors, command.SilenceUsage = true, true
	util.CheckErr(command.Execute())
}
"""


def kubectl() -> Path:
    if is_packaged("kubectl", host_platform()):
        return conda_program("kubectl")
    return cached("kubectl", MODULE, build_kubectl) / "kubectl"


def build_kubectl(folder: Path) -> None:
    print(f"Building {MODULE} into {folder}; this can take minutes, once", file=sys.stderr)
    (folder / "go.mod").write_text(f"module kubectl\n\ngo 1.24.0\n\nrequire {MODULE}\n")
    (folder / "main.go").write_text(_MAIN)
    pinned_go("-C", folder, "build", "-mod=mod", "-ldflags=-s -w")
