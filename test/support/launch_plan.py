"""Prints the nodes that the launch file makes of NAME:=VALUE arguments, as JSON. It needs no `launch` package."""

import json
import runpy
import sys
from pathlib import Path
from unittest.mock import MagicMock

installed, log_folder, *words = sys.argv[1:]
warnings = []
stand_in = MagicMock(Node=dict, get_packages_with_prefixes=lambda: installed.split(','))
stand_in.get_logger().warning = warnings.append
stand_in.launch_config.log_dir = log_folder
modules = 'ament_index_python launch launch.actions launch.logging launch.utilities launch_ros.actions'
sys.modules.update(dict.fromkeys(modules.split(), stand_in))

file = runpy.run_path(str(Path(__file__).parents[2] / 'launch/sidewise.launch.py'))
passed = dict(word.split(':=', 1) for word in words)
defaults = {name: default for name, (default, _) in file['ARGUMENTS'].items()}
try:
    given = file['own_arguments'](defaults | passed, file['Origins'](set(passed), set(), set(), True))
    plan = {'node': file['sidewise_node'](given, []), 'rviz': file['rviz_nodes'](given), 'warnings': warnings}
except ValueError as error:
    plan = {'refusal': str(error)}
print(json.dumps(plan))
