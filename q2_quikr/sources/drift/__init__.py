"""The default model, in which a source may have changed since it was sampled.

A sink goes through `profiles`, `mixture`, `sampler` (with `likelihood` and `state`), `chains`,
`attribution` and `intervals`. `fit` drives them. docs/source-model.md has the equations.
"""
