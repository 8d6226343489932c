"""Compile and cache every kernel, by running each action's usage examples on their toy data."""

from qiime2.sdk import PluginManager, usage

for action in PluginManager().plugins["quikr"].actions.values():
    for example in action.examples.values():
        example(usage.ExecutionUsage())
