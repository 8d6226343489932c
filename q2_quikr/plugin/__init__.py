"""What QIIME 2 sees: the actions and the types. None of it holds science."""
