"""How a run's library was built, and its raw reads cut to their inserts."""
