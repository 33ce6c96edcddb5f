"""Find the slow input: families that an example suggests → screened → confirmed → simplified."""
