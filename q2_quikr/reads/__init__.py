"""What a sample holds, learnt from its reads alone. Nothing here sees a reference."""
