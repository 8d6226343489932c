"""The composition actions."""

from qiime2.plugin import Plugin


def register(plugin: Plugin) -> None:
    pass
