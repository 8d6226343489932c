"""What the usage examples share. Galaxy runs the examples as its tests."""

from collections.abc import Callable
from typing import Any

from qiime2.sdk.usage import Usage


def run(use: Usage, action: str, outputs: tuple[str, ...], **inputs: Any) -> Any:
    """Run an action, naming each result after its output."""
    return use.action(
        use.UsageAction(plugin_id="quikr", action_id=action),
        use.UsageInputs(**inputs),
        use.UsageOutputNames(**{name: name for name in outputs}),
    )


def visualize(use: Usage, action: str, **inputs: Any) -> Any:
    return run(use, action, ("visualization",), **inputs).visualization


def artifacts(use: Usage, **factories: Callable[[], Any]) -> dict[str, Any]:
    return {name: use.init_artifact(name, factory) for name, factory in factories.items()}


def expect_genera(results: Any) -> None:
    results.taxonomy.assert_has_line_matching("taxonomy.tsv", "ref0.*g__Genus0.*")
