"""The pure planner: a snapshot, a clock and settings go in, and a plan comes out."""
