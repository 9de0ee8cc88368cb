"""What several rules need to prove a claim false, and to find its fix."""
