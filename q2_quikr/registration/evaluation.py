"""The evaluation actions."""

from qiime2.plugin import Plugin

from . import simulation


def register(plugin: Plugin) -> None:
    simulation.register(plugin)
