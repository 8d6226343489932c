"""The default model, in which a source may have changed since it was sampled.

A sink goes through `profiles`, `mixture`, `sampler` (with `likelihood` and `state`), `chains` and
`attribution`. `fit` drives them. docs/source-tracking.md has the equations.
"""
