"""What the framework is told about each action: types, help, citations and examples."""
