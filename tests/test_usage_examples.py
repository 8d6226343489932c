import pytest
from qiime2.sdk import PluginManager, usage

ACTIONS = PluginManager().plugins["quikr"].actions


@pytest.mark.parametrize("name", ACTIONS)
def test_every_action_is_documented_and_its_examples_run(name):
    action = ACTIONS[name]
    signature = action.signature
    specs = {**signature.inputs, **signature.parameters, **signature.outputs}
    assert action.description and action.citations and action.examples
    assert [key for key, spec in specs.items() if not spec.has_description()] in (
        [],
        ["visualization"],
    )
    for example in action.examples.values():
        example(usage.ExecutionUsage())
