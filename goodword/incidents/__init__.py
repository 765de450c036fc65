"""The life cycle and explanation of incidents."""
