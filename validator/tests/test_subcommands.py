import re
from pathlib import Path

from cronproof import commands


def test_import_linter_sees_each_module_that_is_loaded_by_name():
    seen = re.findall(r"^    import (\S+)", Path(commands.__file__).read_text(), re.M)
    assert seen == sorted(module for module, _ in commands.COMMANDS.values())
