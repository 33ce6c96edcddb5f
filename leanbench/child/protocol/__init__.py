"""What the scheduler and a child exchange, and how."""
