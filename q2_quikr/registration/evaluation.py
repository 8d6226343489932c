"""The evaluation actions."""

from qiime2.plugin import Plugin

from . import reports, simulation


def register(plugin: Plugin) -> None:
    simulation.register(plugin)
    reports.register(plugin)
