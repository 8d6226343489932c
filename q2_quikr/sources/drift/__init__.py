"""The default model, in which a source may have changed since it was sampled.

`fit` takes a sink through `profiles`, `background`, `mixture`, `chains`, `ownership` and `trials`.
A chain is `sampler`, with `moves` on a `state` and the `likelihood`, whose table is `chances`.
`reads` says which source gave which reads in a draw. docs/source-model.md has the equations.
"""
