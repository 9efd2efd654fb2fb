"""Reports as data: the fold of their events, their statistics and their exports."""
