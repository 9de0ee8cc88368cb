"""Work on the queue: filing what agents propose, and accepting a proposal."""
